# Put POSTGRES_PASSWORD and REDIS_PASSWORD (letters and digits) in a file named .env, then:
#   docker compose up --detach --scale worker=2
#   docker compose exec scheduler gridpress generate --level hard --count 2000
#   docker compose logs web        # the link that sets up the desk's first admin
# Only the web service is published, and only on loopback. No password has a default.
name: gridpress

x-gridpress: &gridpress
  build: .
  init: true
  environment: &servers
    GRIDPRESS_DATABASE_URL: postgresql://gridpress:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/gridpress
    GRIDPRESS_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  volumes:
    - kernels:/home/gridpress/cache

x-standing: &standing
  <<: *gridpress
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-check-times: &check-times
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 30s

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    # A worker takes one for each core, up to 64, and three more. This is room for four such workers.
    command: [postgres, -c, max_connections=320]
    environment:
      POSTGRES_USER: gridpress
      POSTGRES_DB: gridpress
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, as the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=gridpress]
      interval: 5s
      retries: 12

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds nothing worth saving.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12

  migrate:
    <<: *gridpress
    command: [migrate]
    # Where it backs the database up before an upgrade.
    volumes:
      - backups:/home/gridpress/data
    depends_on:
      postgres:
        condition: service_healthy

  scheduler:
    <<: *standing
    command: [scheduler]
    environment:
      <<: *servers
      GRIDPRESS_BACKUP_TO: ${GRIDPRESS_BACKUP_TO:-/home/gridpress/data/backups}
    volumes: &with-backups
      - kernels:/home/gridpress/cache
      - backups:/home/gridpress/data
    # The passwords and keys for deliveries, and where alerts go.
    env_file:
      - path: delivery.env
        required: false
        # Each value is taken as it is written. Otherwise a $ in a password would be expanded.
        format: raw
      # The mail server, which the web needs too, for a forgotten password.
      - &mail
        path: mail.env
        required: false
        format: raw
    healthcheck:
      <<: *check-times
      test: [CMD, gridpress, scheduler, --check]

  worker:
    <<: *standing
    command: [worker]
    healthcheck:
      <<: *check-times
      test: [CMD, gridpress, worker, --check]

  web:
    <<: *standing
    command: [web, --host, 0.0.0.0]
    volumes: *with-backups
    env_file: [*mail]
    ports:
      - 127.0.0.1:8000:8000
    environment:
      <<: *servers
      GRIDPRESS_PUBLIC_URL: ${GRIDPRESS_PUBLIC_URL:-}
      # The folder, servers, buckets and mailboxes that editors may name as destinations.
      GRIDPRESS_DELIVERY_ROOT: ${GRIDPRESS_DELIVERY_ROOT:-}
      GRIDPRESS_DELIVERY_SERVERS: ${GRIDPRESS_DELIVERY_SERVERS:-}
      GRIDPRESS_TRUSTED_PROXIES: ${GRIDPRESS_TRUSTED_PROXIES:-}
    healthcheck:
      <<: *check-times
      test: [CMD, gridpress, web, --check]

volumes:
  database:
  kernels:
  backups:
