import { UMBRELLA } from '../chat/command-table.ts';
import { EVENTS, EVENTS_PATH, SCOPES, slashCommands } from './wiring.ts';

/** The app's manifest: for Socket Mode, or for HTTP when `url` says where Slack can reach Signoff. */
export function slackManifest({ commandPrefix, url }: { commandPrefix: string; url?: string }) {
  const requestUrl = url && url.replace(/\/+$/, '').replace(new RegExp(`${EVENTS_PATH}$`), '') + EVENTS_PATH;
  const request = requestUrl ? { request_url: requestUrl } : {};
  return {
    display_information: { name: 'Signoff', description: UMBRELLA.summary },
    features: {
      bot_user: { display_name: 'Signoff', always_online: true },
      // People cannot type commands in a read-only Messages tab.
      app_home: { home_tab_enabled: true, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      slash_commands: slashCommands(commandPrefix).map(({ command, usage, summary }) => ({
        command,
        description: summary,
        ...(usage ? { usage_hint: usage } : {}),
        ...(requestUrl ? { url: requestUrl } : {}),
        // Without it a mention arrives as a bare name, which does not say who was meant.
        should_escape: true,
      })),
    },
    oauth_config: { scopes: { bot: Object.keys(SCOPES) } },
    settings: {
      event_subscriptions: { ...request, bot_events: [...EVENTS] },
      interactivity: { is_enabled: true, ...request },
      socket_mode_enabled: !requestUrl,
      org_deploy_enabled: true,
      token_rotation_enabled: false,
    },
  };
}

/** Opens Slack's page for a new app, with the manifest filled in. */
export const newAppLink = (manifest: object): string =>
  // A terminal would end the link at a bracket or an apostrophe.
  `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest)).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}`;
