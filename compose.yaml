# Put signoff.yaml and its schemas in ./config, and your keys and POSTGRES_PASSWORD in ./.env.
services:
  signoff:
    build: .
    restart: unless-stopped
    # A stop waits for running tools, whose timeout is 5m by default. An idle server stops at once.
    stop_grace_period: 6m
    env_file: .env
    environment:
      DATABASE_URL: postgres://signoff:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env, in letters and digits}@postgres/signoff
      SIGNOFF_CONFIG: /config/signoff.yaml
      HOST: 0.0.0.0
      PORT: "3000"
    volumes:
      - ./config:/config:ro
    ports:
      - 127.0.0.1:3000:3000
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: signoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=signoff]
      interval: 2s
      retries: 30

volumes:
  postgres:
