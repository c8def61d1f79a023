<?php
// Keeps a site under test to itself.

add_filter('pre_http_request', fn () => new WP_Error('http_request_not_executed', 'This site calls no other host.'));
foreach (['core', 'plugins', 'themes'] as $part) {
    remove_action('admin_init', "_maybe_update_$part");
}
// Emoji are drawn with pictures from another host.
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_action('admin_init', fn () => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
add_filter('wp_resource_hints', fn () => []);

add_filter('wp_mail_from', fn () => 'wordpress@site.test');
add_action('phpmailer_init', function ($mailer) {
    $mailer->isSMTP();
    $mailer->Host = 'mail:1025';
});

// Tests comment more often than WordPress lets a person.
add_filter('wp_is_comment_flood', '__return_false', PHP_INT_MAX);
