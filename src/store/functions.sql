-- The current definition of each SQL function. This file runs after the migrations, whenever one was applied.
-- A change here therefore needs a new migration, which names this file's digest: see docs/architecture.md.
--
-- SQL compares only epochs, versions, deadlines, fingerprints and totals. Every other rule is in TypeScript.
-- Advisory locks: (1, 0) is the fence of all agents, (2, hash) of one agent, (3, hash) is one limit, budget or grant,
-- (4, 0) the table of hints, (5, 0) the clock and (6, hash) the claim of one write.
-- Whole-table plans are off because one made while a table was empty would otherwise outlive that.
-- A function reads the clock once, since a statement pays to set up each mention of it, even one that it never reaches.

CREATE OR REPLACE FUNCTION wall_clock() RETURNS bigint LANGUAGE sql VOLATILE
RETURN (date_part('epoch', clock_timestamp()) * 1000)::bigint;
--> statement-breakpoint

-- The time that `keep_time` last noted, run on at nine tenths of the wall clock's speed for up to two seconds. It is
-- behind the wall clock unless that was set back, and then the wall clock gains on it. Null before the first note.
-- The notes are in sequences, which cost next to nothing to read and are the same to every transaction.
CREATE OR REPLACE FUNCTION steady_clock() RETURNS bigint LANGUAGE sql VOLATILE
RETURN pg_sequence_last_value('noted_time')
  + least(greatest(wall_clock() - pg_sequence_last_value('noted_wall_clock'), 0), 2000) * 9 / 10;
--> statement-breakpoint

-- The time against which every deadline is set and read. It follows the wall clock forward, and not back.
CREATE OR REPLACE FUNCTION signoff_now() RETURNS bigint LANGUAGE sql VOLATILE
RETURN greatest(wall_clock(), steady_clock());
--> statement-breakpoint

-- Notes the time, and returns how far it is ahead of the wall clock. Past `most`, it goes back to the wall clock after
-- all. Null if another process is at it.
CREATE OR REPLACE FUNCTION keep_time(most bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  wall bigint;
  ahead bigint;
BEGIN
  IF NOT pg_try_advisory_xact_lock(5, 0) THEN RETURN NULL; END IF;
  ahead := steady_clock();
  wall := wall_clock();
  ahead := greatest(ahead - wall, 0);
  -- A note that a crash loses is made up for by the next, so it need not wait for the disk.
  PERFORM set_config('synchronous_commit', 'off', true);
  -- In this order, whoever reads between the two is never early.
  PERFORM setval('noted_wall_clock', wall);
  PERFORM setval('noted_time', CASE WHEN ahead > most THEN wall ELSE wall + ahead END);
  RETURN ahead;
END $$;
--> statement-breakpoint

-- When a job may be taken by another process, unless its owner renews it.
CREATE OR REPLACE FUNCTION job_lease_end(leased_at bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN leased_at + 6000;
--> statement-breakpoint

-- This and the next cannot change while a session lasts, so they are immutable to any plan, which works them out once.
CREATE OR REPLACE FUNCTION database_identity() RETURNS oid LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN (SELECT oid FROM pg_database WHERE datname = current_database());
END $$;
--> statement-breakpoint

-- A recovered backup, a standby and a snapshot of the disk are each another run of PostgreSQL.
CREATE OR REPLACE FUNCTION server_start() RETURNS text LANGUAGE sql IMMUTABLE
RETURN extract(epoch FROM pg_postmaster_start_time())::text;
--> statement-breakpoint

-- A restored dump has another database, other tables, or rows that another transaction wrote. `VACUUM FULL` has none of those.
CREATE OR REPLACE FUNCTION tables_identity(written_by xid) RETURNS text LANGUAGE sql STABLE
RETURN concat_ws(' ', database_identity(), to_regclass('calls')::oid, written_by);
--> statement-breakpoint

-- This and the next are empty where a host withholds them.
CREATE OR REPLACE FUNCTION cluster_identity() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT system_identifier FROM pg_control_system());
EXCEPTION WHEN OTHERS THEN RETURN '';
END $$;
--> statement-breakpoint

-- From the log's file name, since the control file has a promoted standby's only after its next checkpoint.
CREATE OR REPLACE FUNCTION cluster_timeline() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN left(pg_walfile_name(pg_current_wal_lsn()), 8);
EXCEPTION WHEN OTHERS THEN RETURN '';
END $$;
--> statement-breakpoint

-- Every decision and every job passes this, so none rests on a database that may have gone back in time, however
-- soon after it comes. `LineageWatch` ends the refusal. Returns the time.
CREATE OR REPLACE FUNCTION require_lineage() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM lineage WHERE id AND (tables IS NULL OR tables = tables_identity(xmin) AND server_start = server_start());
  IF NOT FOUND THEN
    RAISE cannot_connect_now USING MESSAGE = 'The database was restarted or restored, and Signoff has yet to check it';
  END IF;
  RETURN signoff_now();
END $$;
--> statement-breakpoint

-- With no names, the fence of all agents.
CREATE OR REPLACE FUNCTION take_fence(names json) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM require_lineage();
  IF names IS NULL THEN
    PERFORM pg_advisory_xact_lock(1, 0);
  ELSE
    PERFORM pg_advisory_xact_lock_shared(1, 0);
    PERFORM pg_advisory_xact_lock(2, hashtext(name)) FROM json_array_elements_text(names) AS name;
  END IF;
  RETURN signoff_now();
END $$;
--> statement-breakpoint

-- Whether no unsettled call has this fingerprint. A claim first takes a lock, and only then looks, so of two at
-- once one fails. It waits for nothing: if the lock is taken, the answer is no.
CREATE OR REPLACE FUNCTION has_no_twin(fingerprint text, claims boolean) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
  IF claims AND NOT pg_try_advisory_xact_lock(6, hashtext(fingerprint)) THEN RETURN false; END IF;
  PERFORM FROM calls WHERE unsettled = fingerprint LIMIT 1;
  RETURN NOT FOUND;
END $$;
--> statement-breakpoint

-- Writes each call and lease whose guards hold, with its events and jobs. Returns null if all did. Otherwise
-- `missed` has the refs of the others, and `busy` the agents whose fence was taken, unless it is to `wait` for those.
--
-- A row gives its JSON columns as numbers of lines in `json_lines`, because PostgreSQL reads JSON that is
-- nested in a row three times over.
CREATE OR REPLACE FUNCTION write_batch(
  wait boolean, agent_names text, refs text, new_rows text, changed_rows text, lease_rows text,
  json_lines text, event_rows text, job_rows text, process text)
RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  wanted text[] := string_to_array(refs, ' ');
  line text[] := string_to_array(json_lines, E'\n');
  agent_name text;
  busy text[] := '{}';
  written int := 0;
  more int;
  missed text[];
  now bigint;
BEGIN
  -- Before any statement below takes its snapshot and reads the epochs.
  FOREACH agent_name IN ARRAY string_to_array(agent_names, ' ') LOOP
    IF wait THEN
      PERFORM pg_advisory_xact_lock_shared(1, 0), pg_advisory_xact_lock_shared(2, hashtext(agent_name));
    ELSIF NOT (pg_try_advisory_xact_lock_shared(1, 0) AND pg_try_advisory_xact_lock_shared(2, hashtext(agent_name))) THEN
      busy := busy || agent_name;
    END IF;
  END LOOP;
  now := require_lineage();

  IF lease_rows <> '[]' THEN
    UPDATE tasks SET version = item.version, deadline = item.deadline, execution = line[item.execution]::json
    FROM json_to_recordset(lease_rows::json) AS item(epoch bigint, ref text, agent text, version int, deadline bigint, execution int)
    WHERE tasks.ref = item.ref AND tasks.version = item.version - 1
      AND epoch = (SELECT epoch FROM agents WHERE name = item.agent AND name <> ALL (busy));
    GET DIAGNOSTICS written = ROW_COUNT;
  END IF;

  IF new_rows <> '[]' THEN
    INSERT INTO calls (ref, agent, task, state, version, open, deadline, created_at, changed_at, document, terms, progress, created_epoch, credential, likeness, unsettled)
    SELECT ref, agent, task, state, 1, open, deadline, "createdAt", "changedAt",
      line[document]::json, line[terms]::json, line[progress]::json, "createdEpoch", credential, likeness, unsettled
    FROM json_to_recordset(new_rows::json) AS item(
      epoch bigint, "notAfter" bigint, ref text, agent text, task text, state text, open boolean, deadline bigint,
      "createdAt" bigint, "changedAt" bigint, document int, terms int, progress int, "createdEpoch" bigint, credential text, likeness text,
      unsettled text, "noTwinOf" text)
    WHERE (epoch IS NULL OR epoch = (SELECT epoch FROM agents WHERE name = item.agent AND name <> ALL (busy)))
      AND ("notAfter" IS NULL OR "notAfter" > now)
      AND ("noTwinOf" IS NULL OR has_no_twin("noTwinOf", unsettled IS NOT NULL))
    ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS more = ROW_COUNT;
    written := written + more;
  END IF;

  IF changed_rows <> '[]' THEN
    UPDATE calls
    SET state = item.state, version = item.version, open = item.open, deadline = item.deadline,
      changed_at = item."changedAt", progress = line[item.progress]::json, likeness = item.likeness, unsettled = item.unsettled
    FROM json_to_recordset(changed_rows::json) AS item(
      epoch bigint, "notAfter" bigint, ref text, agent text, state text, version int, open boolean, deadline bigint,
      "changedAt" bigint, progress int, likeness text, unsettled text, "noTwinOf" text)
    WHERE calls.ref = item.ref AND calls.version = item.version - 1
      AND (epoch IS NULL OR epoch = (SELECT epoch FROM agents WHERE name = item.agent AND name <> ALL (busy)))
      AND ("notAfter" IS NULL OR "notAfter" > now)
      AND ("noTwinOf" IS NULL OR has_no_twin("noTwinOf", item.unsettled IS NOT NULL));
    GET DIAGNOSTICS more = ROW_COUNT;
    written := written + more;
  END IF;

  -- A guard seldom fails, so it is cheaper to find out afterwards which did than to have each write say so.
  IF written < cardinality(wanted) THEN
    missed := ARRAY (
      SELECT one FROM unnest(wanted) AS one
      WHERE NOT EXISTS (SELECT FROM calls WHERE ref = one AND xmin = pg_current_xact_id_if_assigned()::xid)
        AND NOT EXISTS (SELECT FROM tasks WHERE ref = one AND xmin = pg_current_xact_id_if_assigned()::xid));
    IF written + cardinality(missed) <> cardinality(wanted) THEN
      RAISE EXCEPTION 'One transaction wrote the same version of a call twice';
    END IF;
  END IF;

  INSERT INTO events (at, type, actor, agent, task, call, data)
  SELECT at, type, actor, agent, task, call, data
  FROM json_to_recordset(event_rows::json) AS (ref text, at bigint, type text, actor text, agent text, task text, call text, data json)
  WHERE (ref = ANY (missed)) IS NOT TRUE;

  IF job_rows <> '[]' THEN
    INSERT INTO jobs AS job (kind, subject, agent, priority, payload, run_at, owner, dirty, waiting_since)
    SELECT DISTINCT ON (kind COLLATE "C", subject COLLATE "C") kind, subject, agent,
      min(priority) OVER (PARTITION BY kind COLLATE "C", subject COLLATE "C"), payload,
      CASE WHEN first THEN job_lease_end(now) ELSE now + coalesce("delayMs", 0) END,
      CASE WHEN first THEN process END, first IS TRUE, now + coalesce("delayMs", 0)
    FROM json_to_recordset(job_rows::json) AS (
      ref text, kind text, subject text, agent text, priority smallint, payload json, "delayMs" bigint, first boolean)
    WHERE (ref = ANY (missed)) IS NOT TRUE
    ORDER BY kind COLLATE "C", subject COLLATE "C", first, "delayMs" NULLS FIRST
    ON CONFLICT (kind, subject) DO UPDATE
    SET version = job.version + 1, priority = least(job.priority, excluded.priority),
      run_at = CASE WHEN job.owner IS NULL THEN least(job.run_at, excluded.run_at) ELSE job.run_at END,
      waiting_since = least(job.waiting_since, excluded.waiting_since);
  END IF;
  RETURN CASE WHEN missed IS NOT NULL THEN json_build_object('missed', missed, 'busy', busy) END;
END $$;
--> statement-breakpoint

-- The limit, budget or grant that a spending's key belongs to.
CREATE OR REPLACE FUNCTION allowance_of(key text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN split_part(key, '/', 1);
--> statement-breakpoint

CREATE OR REPLACE FUNCTION lock_allowances(keys text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(3, id)
  FROM (SELECT DISTINCT hashtext(allowance_of(key)) AS id FROM unnest(keys) AS key ORDER BY id) AS sorted;
END $$;
--> statement-breakpoint

-- Locks what these spendings take from. Returns null if all have room, and otherwise `full`, with the refs of the calls
-- that have none after those before them. It comes before the fences, which is safe only because a batch merely tries those.
CREATE OR REPLACE FUNCTION without_room(spending_rows text) RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan
SET jit = off AS $$
DECLARE
  items json := spending_rows::json;
  now bigint;
BEGIN
  PERFORM lock_allowances(ARRAY (SELECT key FROM json_to_recordset(items) AS (key text)));
  now := signoff_now();
  -- Counts afresh each total that leaves a doubt.
  INSERT INTO spending_totals (key, calls, sum, until)
  SELECT wanted.key, counted.calls, counted.sum, now + 600000
  FROM (
    SELECT key FROM json_to_recordset(items) AS item(key text, amount numeric, "maxCalls" bigint, "maxSum" numeric)
    GROUP BY key
    HAVING (
      SELECT (total.calls + count(item.key) > min("maxCalls") OR total.sum + sum(amount) > min("maxSum")) IS TRUE
      FROM spending_totals AS total WHERE total.key = item.key) IS NOT FALSE
  ) AS wanted, LATERAL (
    SELECT count(*) AS calls, coalesce(sum(amount::numeric), 0) AS sum FROM spendings WHERE key = wanted.key AND until > now
  ) AS counted
  ON CONFLICT (key) DO UPDATE SET calls = excluded.calls, sum = excluded.sum, until = excluded.until;
  IF NOT FOUND THEN RETURN NULL; END IF;

  RETURN (
    SELECT json_build_object('full', json_agg(call))
    FROM (
      SELECT item.call, total.key IS NULL
        OR total.calls + count(*) FILTER (WHERE own.call IS NULL) OVER so_far > "maxCalls"
        OR total.sum + sum(item.amount - coalesce(own.amount::numeric, 0)) OVER so_far > "maxSum" AS is_past
      FROM ROWS FROM (json_to_recordset(items) AS (call text, key text, amount numeric, "maxCalls" bigint, "maxSum" numeric))
        WITH ORDINALITY AS item(call, key, amount, "maxCalls", "maxSum", place)
      LEFT JOIN spending_totals AS total ON total.key = item.key
      LEFT JOIN spendings AS own ON own.call = item.call AND own.key = item.key AND own.until > now
      WINDOW so_far AS (PARTITION BY item.key ORDER BY place)
    ) AS tried
    WHERE is_past HAVING count(*) > 0);
END $$;
--> statement-breakpoint

-- Stores the spendings of those calls that this transaction has written, and passes on the answer of `write_batch`.
CREATE OR REPLACE FUNCTION add_spendings(spending_rows text, answer text) RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan
SET jit = off AS $$
BEGIN
  WITH added AS (
    INSERT INTO spendings (call, key, amount, until, channel)
    SELECT call, key, amount, until, channel
    FROM json_to_recordset(spending_rows::json) AS item(call text, key text, amount float8, until bigint, channel text)
    WHERE EXISTS (SELECT FROM calls WHERE ref = item.call AND xmin = pg_current_xact_id_if_assigned()::xid)
    ON CONFLICT (call, key) DO UPDATE SET amount = excluded.amount, until = excluded.until
    RETURNING key, amount
  )
  UPDATE spending_totals AS total SET calls = total.calls + more.calls, sum = total.sum + more.sum
  FROM (SELECT key, count(*) AS calls, sum(amount::numeric) AS sum FROM added GROUP BY key) AS more
  WHERE total.key = more.key;
  RETURN answer;
END $$;
--> statement-breakpoint

-- Whole rows in the order asked, with null for a ref that does not exist. Of an open call whose agent has a
-- cutoff it gives only the agent, since the row may no longer say how the call stands.
CREATE OR REPLACE FUNCTION read_calls(refs text) RETURNS text LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
  RETURN (
    SELECT json_agg((
      SELECT CASE WHEN open AND EXISTS (SELECT FROM cutoffs WHERE cutoffs.agent = calls.agent)
        THEN json_build_object('agent', agent) ELSE to_json(calls) END
      FROM calls WHERE ref = wanted))
    FROM json_array_elements_text(refs::json) AS wanted);
END $$;
--> statement-breakpoint

CREATE OR REPLACE FUNCTION read_copies(subjects text) RETURNS text LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
  RETURN (
    SELECT json_agg((
      SELECT coalesce(json_agg(entry), '[]') FROM (
        SELECT subject, platform, address, conversation, message, digest, exposed, bare, posted_at AS "postedAt"
        FROM copies WHERE subject = wanted) AS entry))
    FROM json_array_elements_text(subjects::json) AS wanted);
END $$;
--> statement-breakpoint

-- In one statement, so that all of it is what was true at that epoch. It reads only the first of many
-- denials, and counts pending calls only as far as any limit on them goes.
CREATE OR REPLACE FUNCTION read_agent(wanted text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  now bigint := require_lineage();
  most int := 100;
BEGIN
  RETURN (SELECT json_build_object(
    'now', now,
    'revision', (SELECT revision FROM setup WHERE id),
    'epoch', coalesce((SELECT epoch FROM agents WHERE name = wanted), -1),
    'tainted', EXISTS (SELECT FROM agents WHERE name = wanted AND tainted),
    'cancelling', EXISTS (SELECT FROM tasks WHERE agent = wanted AND state = 'cancel_requested') OR (cancelled >= 0 AND EXISTS (
      SELECT FROM calls WHERE open AND agent = wanted AND state = 'running' AND task IS NOT NULL AND created_epoch <= cancelled)),
    'pending', (SELECT count(*) FROM (
      SELECT FROM calls WHERE open AND agent = wanted AND state = 'pending' AND created_epoch > cancelled LIMIT 2000) AS some_pending),
    'denials', denials,
    'abridged', cardinality(denials) = most,
    'cutoffs', ARRAY (SELECT to_json(cutoffs) FROM cutoffs WHERE agent = wanted ORDER BY epoch),
    'holds', ARRAY (SELECT to_json(holds) FROM holds WHERE agent IN (wanted, '*') AND scope <> 'trigger' ORDER BY at),
    'grants', ARRAY (
      SELECT to_json(entry) FROM (
        SELECT ref, agent, call, task, permission, tool_digest AS "toolDigest", rule, covers, match, by, uses,
          created_at AS "createdAt", expires_at AS "expiresAt"
        FROM grants WHERE agent = wanted AND expires_at > now ORDER BY expires_at) AS entry))
  FROM (SELECT
    (SELECT coalesce(max(epoch), -1) FROM cutoffs WHERE agent = wanted AND kind = 'cancel' AND task IS NULL) AS cancelled,
    ARRAY (
      SELECT to_json(entry) FROM (
        SELECT agent, fingerprint, note, private_to AS "privateTo", until FROM denials WHERE agent = wanted AND until > now LIMIT most) AS entry
    ) AS denials OFFSET 0) AS found);
END $$;
--> statement-breakpoint

-- How many jobs are due in each queue, counting to `most`. It hops from one queue to the next through the index,
-- so a long queue costs no more than a short one.
CREATE OR REPLACE FUNCTION due_jobs(most int) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
  now bigint := signoff_now();
BEGIN
  RETURN (
    WITH RECURSIVE queue AS (
      (SELECT priority, kind, agent, run_at FROM jobs WHERE run_at IS NOT NULL ORDER BY priority, kind, agent, run_at LIMIT 1)
      UNION ALL
      SELECT next.* FROM queue, LATERAL (
        SELECT priority, kind, agent, run_at FROM jobs
        WHERE run_at IS NOT NULL AND (priority, kind, agent) > (queue.priority, queue.kind, queue.agent)
        ORDER BY priority, kind, agent, run_at LIMIT 1) AS next)
    SELECT json_agg(json_build_object('priority', priority, 'kind', kind, 'agent', agent, 'count', (
      SELECT count(*) FROM (
        SELECT FROM jobs WHERE (priority, kind, agent) = (queue.priority, queue.kind, queue.agent) AND run_at <= now
        ORDER BY run_at LIMIT most) AS due)))
    FROM queue WHERE run_at <= now);
END $$;
--> statement-breakpoint

-- Leases up to `count` of the jobs that are due in each of these queues, and returns the most urgent first.
-- Row by row, since a join that was planned while the table was empty would read all of a backlog.
CREATE OR REPLACE FUNCTION lease_jobs(process text, portions text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
  now bigint := require_lineage();
  job record;
  leased json[] := '{}';
BEGIN
  FOR job IN
    SELECT head.* FROM json_to_recordset(portions::json) AS queue(priority smallint, kind text, agent text, count int), LATERAL (
      SELECT kind, subject, agent, priority, payload, version, now AS lease, failures, dirty,
        persistent_failures AS "persistentFailures", waiting_since AS "waitingSince"
      FROM jobs WHERE (priority, kind, agent) = (queue.priority, queue.kind, queue.agent) AND run_at <= now
      ORDER BY run_at LIMIT queue.count FOR UPDATE SKIP LOCKED) AS head
    ORDER BY priority, "waitingSince"
  LOOP
    UPDATE jobs SET owner = process, lease = now, run_at = job_lease_end(now), dirty = true
    WHERE kind = job.kind AND subject = job.subject;
    leased := leased || to_json(job);
  END LOOP;
  RETURN to_json(leased);
END $$;
--> statement-breakpoint

CREATE OR REPLACE FUNCTION renew_jobs(process text, running text) RETURNS void LANGUAGE sql AS $$
  UPDATE jobs SET run_at = job_lease_end(signoff_now()) WHERE (kind, subject) IN (
    SELECT kind, subject FROM jobs JOIN json_to_recordset(running::json) AS (kind text, subject text) USING (kind, subject)
    WHERE owner = process FOR UPDATE OF jobs SKIP LOCKED);
$$;
--> statement-breakpoint

-- A job that was asked for again while it ran is not over: it runs once more. Returns the places, in
-- the batch, of the jobs that remain. One that has `failed` remains, and is never due until it is asked for again.
--
-- A drawing that has lost its lease overlapped another, and nobody knows whose edits landed last. It asks
-- for a dirty run, which trusts no digest, and voids the lease of any run under way, which then does the same.
-- Neither forgets a message.
--
-- Jobs come sorted, and a subject's copies are written only once its job is locked.
CREATE OR REPLACE FUNCTION finish_jobs(job_rows text, copy_rows text, event_rows text, process text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  now bigint := require_lineage();
  item record;
  remaining int[] := '{}';
  overlapped text[] := '{}';
  retired text[] := '{}';
BEGIN
  IF event_rows <> '[]' THEN
    INSERT INTO events (at, type, actor, agent, task, call, data)
    SELECT * FROM json_to_recordset(event_rows::json) AS (at bigint, type text, actor text, agent text, task text, call text, data json);
  END IF;

  FOR item IN
    SELECT *, least(coalesce("retryInMs", 150), 2000) AS soon, "retryInMs" IS NULL AND failed IS NOT TRUE AS done
    FROM json_to_recordset(job_rows::json) AS (
      place int, kind text, subject text, agent text, priority smallint, version int, lease bigint, "waitingSince" bigint,
      "retryInMs" bigint, failed boolean, "persistentFailures" int, error text, dirty boolean, deferred boolean, retire boolean)
  LOOP
    IF item.retire THEN retired := retired || item.subject; END IF;
    IF item.done THEN
      DELETE FROM jobs
      WHERE kind = item.kind AND subject = item.subject AND owner = process AND version = item.version
        AND (item.kind <> 'draw' OR lease = item.lease);
      CONTINUE WHEN FOUND;
    END IF;
    remaining := remaining || item.place;
    UPDATE jobs
    SET owner = NULL, dirty = item.dirty IS TRUE,
      run_at = now + CASE WHEN version = item.version THEN item."retryInMs" ELSE item.soon END,
      failures = CASE WHEN item.done THEN 0 WHEN item.deferred THEN failures ELSE failures + 1 END,
      persistent_failures = item."persistentFailures", last_error = item.error,
      waiting_since = CASE WHEN item.done THEN now ELSE waiting_since END
    WHERE kind = item.kind AND subject = item.subject AND owner = process
      AND (item.kind <> 'draw' OR lease = item.lease);
    CONTINUE WHEN FOUND OR item.kind <> 'draw';

    overlapped := overlapped || item.subject;
    INSERT INTO jobs AS job (kind, subject, agent, priority, run_at, dirty, waiting_since)
    VALUES (item.kind, item.subject, item.agent, item.priority, now + item.soon, true, item."waitingSince")
    ON CONFLICT (kind, subject) DO UPDATE
    SET dirty = true, lease = NULL, owner = nullif(job.owner, process), waiting_since = least(job.waiting_since, excluded.waiting_since),
      run_at = CASE WHEN job.owner <> process THEN job.run_at ELSE least(job.run_at, excluded.run_at) END;
  END LOOP;

  INSERT INTO copies (subject, platform, address, conversation, message, digest, exposed, bare, posted_at)
  SELECT * FROM json_to_recordset(copy_rows::json) AS (
    subject text, platform text, address text, conversation text, message text, digest text, exposed boolean, bare boolean, "postedAt" bigint)
  WHERE subject <> ALL (overlapped)
  ON CONFLICT (subject, platform, address) DO UPDATE
  SET conversation = excluded.conversation, message = excluded.message, digest = excluded.digest, exposed = excluded.exposed;

  IF overlapped <> '{}' THEN
    -- What holds an address stays there, and another message is adopted beside it.
    INSERT INTO copies (subject, platform, address, conversation, message, digest, exposed, bare, posted_at)
    SELECT subject, platform,
      CASE WHEN late.message IS NOT NULL AND EXISTS (
        SELECT FROM copies
        WHERE (subject, platform, address) = (late.subject, late.platform, late.address) AND message IS DISTINCT FROM late.message)
      THEN address || '#' || message ELSE address END,
      conversation, message, '', exposed, bare, "postedAt"
    FROM json_to_recordset(copy_rows::json) AS late(
      subject text, platform text, address text, conversation text, message text, exposed boolean, bare boolean, "postedAt" bigint)
    WHERE subject = ANY (overlapped)
    ON CONFLICT DO NOTHING;
  END IF;

  IF retired <> '{}' THEN
    -- A message that was adopted during the run has yet to be drawn, so it stays for the next.
    DELETE FROM copies
    WHERE subject = ANY (retired) AND subject <> ALL (overlapped)
      AND (digest <> '' OR NOT EXISTS (SELECT FROM jobs WHERE kind = 'draw' AND jobs.subject = copies.subject));
  END IF;
  RETURN to_json(remaining);
END $$;
--> statement-breakpoint

-- The trigger that keeps events and seals append-only.
CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
