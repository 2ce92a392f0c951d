-- functions.sql: d10404593cdab61d
CREATE TEMPORARY VIEW note AS
SELECT split_part(key, '/', 1) AS use, substr(key, strpos(key, '/') + 1) AS key, value, until FROM notes;
--> statement-breakpoint
INSERT INTO credentials (name, expiry, revocation, tokens)
SELECT key, (min(value) FILTER (WHERE use = 'credential-expiry'))::json,
  (min(value) FILTER (WHERE use = 'credential-revocation'))::json,
  (min(value) FILTER (WHERE use = 'credential-tokens'))::json #>> '{}'
FROM note WHERE use LIKE 'credential-%' GROUP BY key;
--> statement-breakpoint
INSERT INTO totals (metrics) SELECT value::json FROM note WHERE use = 'metrics';
--> statement-breakpoint
UPDATE setup SET erased_through = (SELECT value::bigint FROM note WHERE use = 'retention');
--> statement-breakpoint
INSERT INTO mcp_requests SELECT key, value, until FROM note WHERE use = 'unanswered';
--> statement-breakpoint
INSERT INTO mcp_results SELECT key, value, until FROM note WHERE use = 'result';
--> statement-breakpoint
INSERT INTO mcp_cancellations SELECT key, until FROM note WHERE use = 'mcp';
--> statement-breakpoint
INSERT INTO teams_directory SELECT key, value FROM note WHERE use = 'teams' AND until IS NULL;
--> statement-breakpoint
INSERT INTO teams_activities SELECT key, until FROM note WHERE use = 'teams' AND until IS NOT NULL;
--> statement-breakpoint
INSERT INTO summaries SELECT key, value::json FROM note WHERE use = 'summaries';
--> statement-breakpoint
INSERT INTO conversations SELECT split_part(key, '/', 1), substr(key, strpos(key, '/') + 1), value FROM note WHERE use = 'channels';
--> statement-breakpoint
-- A conversation with no note, to which the configs gave several names, matches none and so is redrawn.
INSERT INTO conversations
SELECT platform, channel.value->>platform, CASE WHEN count(DISTINCT channel.key) = 1 THEN min(channel.key) ELSE '' END
FROM configs, json_each(config->'channels') AS channel, unnest(ARRAY['slack', 'teams']) AS platform
WHERE channel.value->>platform IS NOT NULL GROUP BY 1, 2
ON CONFLICT DO NOTHING;
--> statement-breakpoint
DROP VIEW note;
--> statement-breakpoint
DROP TABLE "notes";
