# The service in containers. It reads .env from `crashbot setup`, which also needs a REDIS_PASSWORD.
# docs/deploying.md says what the engine's socket grants the workers.

x-part: &part
  image: ${CONTAINER_IMAGE:-localhost/crashbot}
  restart: unless-stopped
  init: true
  stop_grace_period: 30s

x-redis: &redis
  REDIS_URL: redis://:${REDIS_PASSWORD:?add a REDIS_PASSWORD of letters and digits to .env}@${REDIS_HOST:-redis}

x-front: &front
  <<: *part
  env_file: .env
  depends_on: [redis]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  environment:
    <<: *redis
    GITHUB_PRIVATE_KEY: ""
    AWS_SECRET_ACCESS_KEY: ""
    PORT: "8000"

x-worker: &worker
  <<: *part
  env_file: .env
  depends_on: [redis]
  hostname: ${MACHINE_NAME:-crashbot} # workers of one name share their mirrors
  user: root # which hands a build's folders to the sandbox's user
  environment:
    <<: *redis
    CRASHBOT_SANDBOX: docker
    CRASHBOT_IMAGE: ${CRASHBOT_IMAGE:-debian:12}
    CRASHBOT_CACHE: ${CRASHBOT_CACHE:-/var/cache/crashbot}
  volumes:
    # The engine mounts a sandbox's folders from the host, so the cache has the same path on both sides.
    - &cache ${CRASHBOT_CACHE:-/var/cache/crashbot}:${CRASHBOT_CACHE:-/var/cache/crashbot}
    - /var/run/docker.sock:/var/run/docker.sock

services:
  redis:
    <<: *part
    build:
      context: .
      dockerfile: Containerfile
      args:
        BASE: ${BASE_IMAGE:-debian:12}
    command: [redis-server, --dir, /data, --appendonly, "yes", --save, "", --maxmemory-policy, noeviction,
              --requirepass, "${REDIS_PASSWORD}"]
    read_only: true
    cap_drop: [ALL]
    volumes: [jobs:/data]

  receiver:
    <<: *front
    command: python -P -m bot.web
    ports: ["127.0.0.1:${PORT:-8000}:8000"] # for a proxy that speaks HTTPS
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/livez')"]

  scheduler:
    <<: *front
    command: python -P -m tasks.scheduler

  worker-quick:
    <<: *worker
    command: python -P -m tasks.worker quick
    volumes: [*cache] # it runs nothing, so it has no socket

  worker-run:
    <<: *worker
    command: python -P -m tasks.worker run

  worker-build:
    <<: *worker
    command: python -P -m tasks.worker build

  # Optional: an S3 server, through which workers share builds. MinIO comes from conda-forge at the first start.
  build-store:
    <<: *part
    profiles: [build-store]
    command:
      - sh
      - -ec
      - |
        : "$${MINIO_ROOT_USER:?add AWS_ACCESS_KEY_ID to .env}" "$${MINIO_ROOT_PASSWORD:?add AWS_SECRET_ACCESS_KEY to .env}"
        mkdir -p /data/s3/builds
        exec "$$(python -c 'from bot.host.programs import tool; print(tool("minio", "minio-server"))')" server /data/s3
    environment:
      CRASHBOT_CACHE: /data/tools
      MINIO_ROOT_USER: ${AWS_ACCESS_KEY_ID:-}
      MINIO_ROOT_PASSWORD: ${AWS_SECRET_ACCESS_KEY:-}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    cap_drop: [ALL]
    volumes: [builds:/data]

volumes:
  jobs:
  builds:
