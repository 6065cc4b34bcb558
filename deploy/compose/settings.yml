# Shows fastclock the folder ./settings, read-only, for isosceles.toml and all that it names by relative paths:
# documents, the ecosystem map, an mcpServers file and token files. The account 10001 has to be able to read them.
# The image has no Python or Node, so run tool servers as services on the network `discord`, and give their `url`.
services:
  fastclock:
    working_dir: /settings
    volumes:
      - { type: bind, source: "${SETTINGS_DIR:-./settings}", target: /settings, read_only: true }
