# docker compose up                    a bot-filled server; its log has the invite
# docker compose --profile proxy up    and a bad link to it, on UDP port 28001
# docker compose --profile swarm up    and headless clients; set JETFALL_PASSWORD first
# docker compose up relay              only a relay; set JETFALL_RELAY_ALLOW first
name: jetfall

x-jetfall: &jetfall
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-visitor: &visitor
  <<: *jetfall
  healthcheck:
    disable: true
  depends_on:
    server:
      condition: service_healthy

services:
  server:
    <<: *jetfall
    restart: unless-stopped
    environment:
      JETFALL_PORT: ${JETFALL_PORT:-28000}
      JETFALL_ADVERTISE: ${JETFALL_ADVERTISE:-127.0.0.1}
      JETFALL_BOTS: ${JETFALL_BOTS:-16}
      # These are passed on if they are set.
      JETFALL_PASSWORD:
      JETFALL_ADMIN_TOKEN:
      JETFALL_NAME:
      JETFALL_RELAY:
      JETFALL_MAP:
      JETFALL_MODE:
      JETFALL_MAX_PLAYERS:
      JETFALL_DIFFICULTY:
      JETFALL_CONFIG:
      JETFALL_LOG_JSON:
      JETFALL_KEEP_DAYS:
      JETFALL_KEEP_GB:
    ports:
      - "${JETFALL_PORT:-28000}:${JETFALL_PORT:-28000}/udp"
      - "127.0.0.1:28080:28080"
    volumes:
      - data:/data
      - ./examples:/examples:ro

  relay:
    <<: *jetfall
    profiles: [relay]
    command: relay
    restart: unless-stopped
    healthcheck:
      disable: true
    environment:
      JETFALL_RELAY_PORT: ${JETFALL_RELAY_PORT:-28100}
      JETFALL_RELAY_ALLOW:
      JETFALL_LOG_JSON:
    ports:
      - "${JETFALL_RELAY_PORT:-28100}:${JETFALL_RELAY_PORT:-28100}/udp"

  proxy:
    <<: *visitor
    profiles: [proxy]
    command: >-
      netbench proxy server:${JETFALL_PORT:-28000} --host 0.0.0.0 --port 28001
      --rtt ${RTT:-100} --jitter ${JITTER:-20} --loss ${LOSS:-2}
    ports:
      - "28001:28001/udp"

  swarm:
    <<: *visitor
    profiles: [swarm]
    command: >-
      netbench swarm server:${JETFALL_PORT:-28000} --clients ${CLIENTS:-8} --duration ${DURATION:-300}
      --rtt ${RTT:-100} --jitter ${JITTER:-20} --loss ${LOSS:-2}
    environment:
      JETFALL_PASSWORD:

volumes:
  data:
