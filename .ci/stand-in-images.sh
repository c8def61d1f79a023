# Sourced by with-engine. Builds images from Debian's and conda-forge's packages, tagged like the
# official ones that they replace, so that the suites need no registry.

# What a Dockerfile can `apt-get install` here: the base image carries these offline.
offline_packages="iptables nftables iproute2 ca-certificates curl tini netcat-openbsd
  redis-server postgresql nginx-light python3 python3-flask python3-requests python3-redis
  python3-grpcio python3-protobuf python3-psycopg2"

# Honours POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB and /docker-entrypoint-initdb.d/*.sql.
postgres_start='set -e; u=${POSTGRES_USER:-postgres}; d=${POSTGRES_DB:-$u};
  if [ ! -s $PGDATA/PG_VERSION ]; then
    echo "$POSTGRES_PASSWORD" >/tmp/pw; initdb -N -E UTF8 -U $u --pwfile /tmp/pw;
    echo "host all all all scram-sha-256" >>$PGDATA/pg_hba.conf;
    pg_ctl -w -o "-h \"\"" start;
    [ $d = postgres ] || createdb -U $u $d;
    for f in /docker-entrypoint-initdb.d/*.sql; do
      [ ! -f $f ] || psql -v ON_ERROR_STOP=1 -U $u -d $d -f $f;
    done;
    pg_ctl -w stop;
  fi;
  exec postgres -h "*"'

# Honours MYSQL_ROOT_PASSWORD, MYSQL_DATABASE, MYSQL_USER, MYSQL_PASSWORD and
# /docker-entrypoint-initdb.d/*.sql. Like the official image, it listens only once it is seeded.
mysql_start='set -e; data=/var/lib/mysql;
  first_statements() {
    echo "ALTER USER root@localhost IDENTIFIED BY \"$MYSQL_ROOT_PASSWORD\";";
    echo "CREATE USER root IDENTIFIED BY \"$MYSQL_ROOT_PASSWORD\";";
    echo "GRANT ALL ON *.* TO root WITH GRANT OPTION;";
    if [ -n "$MYSQL_DATABASE" ]; then echo "CREATE DATABASE $MYSQL_DATABASE; USE $MYSQL_DATABASE;"; fi;
    if [ -n "$MYSQL_USER" ]; then
      echo "CREATE USER $MYSQL_USER IDENTIFIED BY \"$MYSQL_PASSWORD\";";
      echo "GRANT ALL ON $MYSQL_DATABASE.* TO $MYSQL_USER;";
    fi;
    for f in /docker-entrypoint-initdb.d/*.sql; do [ ! -f $f ] || cat $f; done;
    echo "SHUTDOWN;";
  };
  if [ ! -d $data/mysql ]; then
    mysqld --initialize-insecure --datadir=$data;
    mysqld --datadir=$data --skip-networking --mysqlx=OFF --pid-file=/tmp/seeding.pid --daemonize;
    first_statements | mysql -uroot;
    while [ -e /tmp/seeding.pid ]; do sleep 0.2; done;
  fi;
  exec mysqld --datadir=$data --mysqlx=OFF --skip-name-resolve --host-cache-size=0'

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

# Debian bookworm whose only apt source is a folder inside the image.
import_debian() {
  has_image debian:bookworm-slim && return
  say "building debian:bookworm-slim (once, about a minute)"
  local hook="set -e
    chroot \"\$1\" apt-get install -y --download-only --no-install-recommends $(echo $offline_packages)
    mkdir \"\$1/opt/debs\" && cd \"\$1/opt/debs\" && mv \"\$1\"/var/cache/apt/archives/*.deb .
    apt-ftparchive packages . >Packages
    rm -f \"\$1\"/etc/apt/sources.list.d/*
    echo 'deb [trusted=yes] file:/opt/debs ./' >\"\$1/etc/apt/sources.list\""
  quietly mmdebstrap --variant=minbase --customize-hook="$hook" \
    bookworm "$home/debian.tar" /etc/apt/sources.list.d/debian.sources
  quietly docker import -c 'CMD ["bash"]' \
    -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    "$home/debian.tar" debian:bookworm-slim
  rm "$home/debian.tar"
}

# Debian 12 has MariaDB 10, so this is made from Debian 13. It has the programs, and no entry point.
import_mariadb() {
  has_image mariadb:11 && return
  say "building mariadb:11"
  quietly mmdebstrap --variant=minbase --include=mariadb-server trixie "$home/mariadb.tar"
  quietly docker import -c 'ENV PATH=/usr/sbin:/usr/bin' "$home/mariadb.tar" mariadb:11
  rm "$home/mariadb.tar"
}

# derive TAG PACKAGES DOCKERFILE_LINE...
derive() {
  local tag=$1 packages=$2
  shift 2
  has_image "$tag" && return
  say "building $tag"
  printf '%s\n' 'FROM debian:bookworm-slim' \
    "RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $packages" \
    "$@" | quietly docker build -t "$tag" -
}

# derive_from_conda TAG FOLDER PACKAGES DOCKERFILE_LINE...: the packages end up in /opt/FOLDER.
derive_from_conda() {
  local tag=$1 prefix=/opt/$2 packages=$3 context=$home/context
  shift 3
  has_image "$tag" && return
  say "building $tag"
  rm -rf "$context"
  # shellcheck disable=SC2086 # One word for each package.
  quietly micromamba create -y --always-copy -p "$context/env" --relocate-prefix "$prefix" \
    -c conda-forge $packages
  printf '%s\n' 'FROM debian:bookworm-slim' "COPY env $prefix" "$@" >"$context/Dockerfile"
  quietly docker build -t "$tag" "$context"
  rm -rf "$context"
}

build_stand_ins() {
  import_debian
  import_mariadb
  derive_from_conda node:24-slim node nodejs=24 \
    'RUN ln -s /opt/node/bin/node /opt/node/bin/npm /opt/node/bin/npx /usr/local/bin/ && useradd -m -u 1000 node' \
    'CMD ["node"]'
  derive redis:7 redis-server 'EXPOSE 6379' 'WORKDIR /data' \
    'CMD ["redis-server", "--protected-mode", "no"]'
  derive nginx:1.22 nginx-light 'RUN rm /etc/nginx/sites-enabled/default' 'EXPOSE 80' \
    'CMD ["nginx", "-g", "daemon off;"]'
  derive python:3.11-slim 'python3 python3-flask python3-requests python3-redis python3-grpcio python3-protobuf python3-psycopg2' \
    'RUN ln -s /usr/bin/python3 /usr/local/bin/python' 'CMD ["python3"]'
  derive postgres:15 postgresql 'ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data' \
    'RUN install -d -m 700 -o postgres -g postgres $PGDATA' 'USER postgres' 'EXPOSE 5432' 'STOPSIGNAL SIGINT' \
    "CMD $(tr '\n' ' ' <<<"$postgres_start")"
  derive_from_conda mysql:8 mysql 'mysql-server=8.4 mysql-client=8.4' 'ENV PATH=/opt/mysql/bin:$PATH' \
    'RUN useradd -r mysql && install -d -o mysql /var/lib/mysql' 'USER mysql' 'EXPOSE 3306' \
    "CMD $(tr '\n' ' ' <<<"$mysql_start")"
  # Unlike the official image, this has no mongosh and ignores MONGO_INITDB_*.
  derive_from_conda mongo:8 mongo mongodb=8 'ENV PATH=/opt/mongo/bin:$PATH' 'RUN mkdir -p /data/db' \
    'EXPOSE 27017' 'CMD ["mongod", "--bind_ip_all", "--quiet"]'
  # As in the official image, guest may log in from any host.
  derive_from_conda rabbitmq:4 rabbitmq rabbitmq-server=4 \
    'ENV PATH=/opt/rabbitmq/bin:$PATH LANG=C.UTF-8 HOME=/var/lib/rabbitmq RABBITMQ_LOGS=-' \
    'ENV RABBITMQ_CONFIG_FILE=/etc/rabbitmq/rabbitmq.conf RABBITMQ_MNESIA_BASE=/var/lib/rabbitmq/mnesia' \
    'RUN mkdir -p /etc/rabbitmq $HOME && echo "loopback_users = none" >$RABBITMQ_CONFIG_FILE' \
    'EXPOSE 5672' 'CMD ["rabbitmq-server"]'
}
