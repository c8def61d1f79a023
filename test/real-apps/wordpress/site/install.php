<?php
// Fills in the form of the five-minute install, unless that has been done.
const WP_INSTALLING = true;
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require '/usr/share/wordpress/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

if (!is_blog_installed()) {
    wp_install('Field Notes', 'editor', 'editor@site.test', false, '', 'the-editors-password');
    // Each of these would have the site or its visitors call another host.
    foreach (['show_avatars', 'default_pingback_flag', 'ping_sites'] as $option) {
        update_option($option, '');
    }
}
