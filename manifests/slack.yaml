display_information:
  name: Signoff
  description: Approve and stop what agents do
features:
  bot_user:
    display_name: Signoff
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /signoff
      description: Approve and stop what agents do
      usage_hint: COMMAND
      should_escape: true
    - command: /pause
      description: Hold new calls until resumed
      usage_hint: TASK|AGENT|all
      should_escape: true
    - command: /resume
      description: Lift a pause
      usage_hint: TASK|AGENT|all
      should_escape: true
    - command: /cancel
      description: End work and close its approvals
      usage_hint: TASK|AGENT
      should_escape: true
    - command: /schedule-disable
      description: Stop future runs of a schedule or trigger
      usage_hint: NAME
      should_escape: true
    - command: /credential-revoke
      description: Refuse a credential or an agent’s key
      usage_hint: NAME|AGENT
      should_escape: true
    - command: /agent-status
      description: Show this conversation’s work
      usage_hint: "[NAME]"
      should_escape: true
    - command: /approvals
      description: Show what waits for you
      should_escape: true
oauth_config:
  scopes:
    bot:
      - commands
      - chat:write
      - app_mentions:read
      - im:write
      - users:read
      - usergroups:read
      - channels:read
      - groups:read
      - mpim:read
      - im:read
      - channels:history
      - groups:history
      - im:history
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.im
      - member_joined_channel
      - member_left_channel
      - channel_shared
      - channel_unshared
      - channel_id_changed
      - user_change
      - subteam_members_changed
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: true
  token_rotation_enabled: false
