set -e
php /site/install.php
chown -R www-data /var/lib/wordpress/wp-content/uploads
exec apache2ctl -D FOREGROUND
