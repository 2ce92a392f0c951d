-- The hot paths, and the fence that lets a control stop them. SQL compares only epoch, version and
-- deadline: every other rule is in TypeScript.
--
-- Advisory locks: (1, 0) is all agents, (2, hash) one agent, (3, hash) one limit or grant.
-- Whole-table plans are off because one made while a table was empty would otherwise outlive that.

CREATE FUNCTION signoff_now() RETURNS bigint LANGUAGE sql VOLATILE
RETURN (date_part('epoch', clock_timestamp()) * 1000)::bigint;
--> statement-breakpoint

-- When a job leased now may be taken by another process, unless its owner renews it.
CREATE FUNCTION job_lease_end() RETURNS bigint LANGUAGE sql VOLATILE
RETURN signoff_now() + 6000;
--> statement-breakpoint

-- With no names, the fence of all agents.
CREATE FUNCTION take_fence(names json) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  IF names IS NULL THEN
    PERFORM pg_advisory_xact_lock(1, 0);
  ELSE
    PERFORM pg_advisory_xact_lock_shared(1, 0);
    PERFORM pg_advisory_xact_lock(2, hashtext(name)) FROM json_array_elements_text(names) AS name;
  END IF;
  RETURN signoff_now();
END $$;
--> statement-breakpoint

-- Writes each call whose guards hold, with the events and jobs of its step. Returns those calls' refs.
CREATE FUNCTION commit_steps(fenced text, new_rows text, changed_rows text, event_rows text, job_rows text, process text)
RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  fenced_agent text;
  locked text;
  written text[];
BEGIN
  -- Before any statement below takes its snapshot and reads the epochs. An assignment, unlike PERFORM, needs no plan.
  FOREACH fenced_agent IN ARRAY string_to_array(fenced, ' ') LOOP
    locked := pg_advisory_xact_lock_shared(1, 0)::text || pg_advisory_xact_lock_shared(2, hashtext(fenced_agent))::text;
  END LOOP;

  IF new_rows <> '[]' THEN
    WITH inserted AS (
      INSERT INTO calls (ref, agent, task, state, version, open, deadline, created_at, changed_at, document, terms, progress)
      SELECT ref, agent, task, state, 1, open, deadline, changed_at, changed_at, document, terms, progress
      FROM json_to_recordset(new_rows::json) AS item(
        epoch bigint, not_after bigint, ref text, agent text, task text, state text, open boolean, deadline bigint,
        changed_at bigint, document json, terms json, progress json)
      WHERE (epoch IS NULL OR epoch = (SELECT epoch FROM agents WHERE name = item.agent))
        AND (not_after IS NULL OR not_after > signoff_now())
      ON CONFLICT DO NOTHING RETURNING ref)
    SELECT array_agg(ref) INTO written FROM inserted;
  END IF;

  IF changed_rows <> '[]' THEN
    WITH updated AS (
      UPDATE calls
      SET state = item.state, version = item.version, open = item.open, deadline = item.deadline,
        changed_at = item.changed_at, progress = item.progress
      FROM json_to_recordset(changed_rows::json) AS item(
        epoch bigint, not_after bigint, ref text, agent text, state text, version int, open boolean, deadline bigint,
        changed_at bigint, progress json)
      WHERE calls.ref = item.ref AND calls.version = item.version - 1
        AND (epoch IS NULL OR epoch = (SELECT epoch FROM agents WHERE name = item.agent))
        AND (not_after IS NULL OR not_after > signoff_now())
      RETURNING calls.ref)
    SELECT written || array_agg(ref) INTO written FROM updated;
  END IF;

  INSERT INTO events (at, type, actor, agent, task, call, data)
  SELECT at, type, actor, agent, task, call, data
  FROM json_to_recordset(event_rows::json) AS (step text, at bigint, type text, actor text, agent text, task text, call text, data json)
  WHERE step IS NULL OR step = ANY (written);

  IF job_rows <> '[]' THEN
    INSERT INTO jobs AS job (kind, subject, payload, run_at, owner, dirty, created_at)
    SELECT DISTINCT ON (kind COLLATE "C", subject COLLATE "C") kind, subject, payload,
      CASE WHEN first THEN job_lease_end() ELSE signoff_now() + coalesce("delayMs", 0) END,
      CASE WHEN first THEN process END, first IS TRUE, signoff_now()
    FROM json_to_recordset(job_rows::json) AS (step text, kind text, subject text, payload json, "delayMs" bigint, first boolean)
    WHERE step IS NULL OR step = ANY (written)
    ORDER BY kind COLLATE "C", subject COLLATE "C", first, "delayMs" NULLS FIRST
    ON CONFLICT (kind, subject) DO UPDATE
    SET version = job.version + 1, run_at = CASE WHEN job.owner IS NULL THEN least(job.run_at, excluded.run_at) ELSE job.run_at END;
  END IF;
  RETURN to_json(written);
END $$;
--> statement-breakpoint

-- In the order asked, with null for a ref that does not exist.
CREATE FUNCTION read_calls(refs text) RETURNS text LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
  RETURN (
    SELECT json_agg((
      SELECT to_json(entry) FROM (
        SELECT ref, agent, task, state, version, created_at AS "createdAt", changed_at AS "changedAt", document, terms, progress
        FROM calls WHERE ref = wanted) AS entry))
    FROM json_array_elements_text(refs::json) AS wanted);
END $$;
--> statement-breakpoint

CREATE FUNCTION read_copies(subjects text) RETURNS text LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
  RETURN (
    SELECT json_agg((
      SELECT coalesce(json_agg(entry), '[]') FROM (
        SELECT subject, platform, address, conversation, message, digest, exposed, bare, posted_at AS "postedAt"
        FROM copies WHERE subject = wanted) AS entry))
    FROM json_array_elements_text(subjects::json) AS wanted);
END $$;
--> statement-breakpoint

CREATE FUNCTION read_standing(wanted text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  now bigint := signoff_now();
BEGIN
  RETURN json_build_object(
    'now', now,
    'revision', (SELECT revision FROM setup WHERE id),
    'epoch', coalesce((SELECT epoch FROM agents WHERE name = wanted), -1),
    'tainted', EXISTS (SELECT FROM agents WHERE name = wanted AND tainted),
    'cancelling', EXISTS (SELECT FROM tasks WHERE agent = wanted AND state = 'cancel_requested'),
    'pending', (SELECT count(*) FROM calls WHERE open AND agent = wanted AND state = 'pending'),
    'doubts', ARRAY (SELECT terms->>'fingerprint' FROM calls WHERE open AND agent = wanted AND state = 'unknown'),
    'holds', ARRAY (SELECT to_json(holds) FROM holds WHERE agent IN (wanted, '*') AND scope <> 'trigger' ORDER BY at),
    'denials', ARRAY (
      SELECT to_json(entry) FROM (
        SELECT agent, fingerprint, note, private_to AS "privateTo", until FROM denials WHERE agent = wanted AND until > now) AS entry),
    'grants', ARRAY (
      SELECT to_json(entry) FROM (
        SELECT ref, agent, call, tool_digest AS "toolDigest", rule, covers, match, by, uses, created_at AS "createdAt", expires_at AS "expiresAt"
        FROM grants WHERE agent = wanted AND expires_at > now ORDER BY expires_at) AS entry));
END $$;
--> statement-breakpoint

CREATE FUNCTION lease_jobs(process text, most int) RETURNS text LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  now bigint := signoff_now();
  answer text;
BEGIN
  WITH due AS MATERIALIZED (
    SELECT kind, subject, dirty FROM jobs WHERE run_at <= now ORDER BY run_at LIMIT most FOR UPDATE SKIP LOCKED
  ), leased AS (
    UPDATE jobs AS job SET owner = process, run_at = job_lease_end(), dirty = true
    FROM due WHERE job.kind = due.kind AND job.subject = due.subject
    RETURNING job.kind, job.subject, job.payload, job.version, job.failures, due.dirty, job.created_at AS "createdAt"
  )
  SELECT json_agg(leased) INTO answer FROM leased;
  RETURN answer;
END $$;
--> statement-breakpoint

CREATE FUNCTION renew_jobs(process text, running text) RETURNS void LANGUAGE sql AS $$
  UPDATE jobs SET run_at = job_lease_end() WHERE (kind, subject) IN (
    SELECT kind, subject FROM jobs JOIN json_to_recordset(running::json) AS (kind text, subject text) USING (kind, subject)
    WHERE owner = process FOR UPDATE OF jobs SKIP LOCKED);
$$;
--> statement-breakpoint

-- A job that was asked for again while it ran is not over: it runs once more. Returns the places, in
-- the batch, of the jobs that remain.
CREATE FUNCTION finish_jobs(job_rows text, copy_rows text, event_rows text, process text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  item record;
  remaining int[] := '{}';
BEGIN
  INSERT INTO copies (subject, platform, address, conversation, message, digest, exposed, bare, posted_at)
  SELECT * FROM json_to_recordset(copy_rows::json) AS (
    subject text, platform text, address text, conversation text, message text, digest text, exposed boolean, bare boolean, "postedAt" bigint)
  ON CONFLICT (subject, platform, address) DO UPDATE
  SET conversation = excluded.conversation, message = excluded.message, digest = excluded.digest, exposed = excluded.exposed;

  INSERT INTO events (at, type, actor, agent, task, call, data)
  SELECT * FROM json_to_recordset(event_rows::json) AS (at bigint, type text, actor text, agent text, task text, call text, data json);

  FOR item IN
    SELECT * FROM json_to_recordset(job_rows::json) AS (
      place int, kind text, subject text, version int, "retryInMs" bigint, dirty boolean, deferred boolean, retire boolean)
  LOOP
    IF item.retire THEN DELETE FROM copies WHERE subject = item.subject; END IF;
    IF item."retryInMs" IS NULL THEN
      DELETE FROM jobs WHERE kind = item.kind AND subject = item.subject AND owner = process AND version = item.version;
      CONTINUE WHEN FOUND;
    END IF;
    UPDATE jobs
    SET owner = NULL, dirty = item.dirty IS TRUE,
      run_at = signoff_now() + CASE WHEN version = item.version THEN item."retryInMs" ELSE least(coalesce(item."retryInMs", 150), 2000) END,
      failures = CASE WHEN item."retryInMs" IS NULL THEN 0 WHEN item.deferred THEN failures ELSE failures + 1 END
    WHERE kind = item.kind AND subject = item.subject AND owner = process;
    remaining := remaining || item.place;
  END LOOP;
  RETURN to_json(remaining);
END $$;
--> statement-breakpoint

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
--> statement-breakpoint
CREATE TRIGGER events_are_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
--> statement-breakpoint

-- The outbox is small and turns over all the time, so it is vacuumed by its dead rows alone.
ALTER TABLE jobs SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
