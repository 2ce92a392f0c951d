ALTER TABLE "jobs" ADD COLUMN "lease" bigint DEFAULT 0;
--> statement-breakpoint

CREATE OR REPLACE FUNCTION lease_jobs(process text, most int) RETURNS text LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  now bigint := signoff_now();
  answer text;
BEGIN
  WITH due AS MATERIALIZED (
    SELECT kind, subject, dirty FROM jobs WHERE run_at <= now ORDER BY run_at LIMIT most FOR UPDATE SKIP LOCKED
  ), leased AS (
    UPDATE jobs AS job SET owner = process, lease = now, run_at = job_lease_end(), dirty = true
    FROM due WHERE job.kind = due.kind AND job.subject = due.subject
    RETURNING job.kind, job.subject, job.payload, job.version, job.lease, job.failures, due.dirty, job.created_at AS "createdAt"
  )
  SELECT json_agg(leased) INTO answer FROM leased;
  RETURN answer;
END $$;
--> statement-breakpoint

-- A job that was asked for again while it ran is not over: it runs once more. Returns the places, in
-- the batch, of the jobs that remain.
--
-- A drawing that has lost its lease overlapped another, and nobody knows whose edits landed last. It asks
-- for a dirty run, which trusts no digest, and voids the lease of any run under way, which then does the same.
-- Neither forgets a message. Release 0.1.0 names no lease, and is known by its process alone.
--
-- Jobs come sorted, and a subject's copies are written only once its job is locked.
CREATE OR REPLACE FUNCTION finish_jobs(job_rows text, copy_rows text, event_rows text, process text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  item record;
  remaining int[] := '{}';
  overlapped text[] := '{}';
  retired text[] := '{}';
BEGIN
  INSERT INTO events (at, type, actor, agent, task, call, data)
  SELECT * FROM json_to_recordset(event_rows::json) AS (at bigint, type text, actor text, agent text, task text, call text, data json);

  FOR item IN
    SELECT *, least(coalesce("retryInMs", 150), 2000) AS soon FROM json_to_recordset(job_rows::json) AS (
      place int, kind text, subject text, version int, lease bigint, "retryInMs" bigint, dirty boolean, deferred boolean, retire boolean)
  LOOP
    IF item.retire THEN retired := retired || item.subject; END IF;
    IF item."retryInMs" IS NULL THEN
      DELETE FROM jobs
      WHERE kind = item.kind AND subject = item.subject AND owner = process AND version = item.version
        AND (item.kind <> 'draw' OR lease = coalesce(item.lease, lease));
      CONTINUE WHEN FOUND;
    END IF;
    remaining := remaining || item.place;
    UPDATE jobs
    SET owner = NULL, dirty = item.dirty IS TRUE,
      run_at = signoff_now() + CASE WHEN version = item.version THEN item."retryInMs" ELSE item.soon END,
      failures = CASE WHEN item."retryInMs" IS NULL THEN 0 WHEN item.deferred THEN failures ELSE failures + 1 END
    WHERE kind = item.kind AND subject = item.subject AND owner = process
      AND (item.kind <> 'draw' OR lease = coalesce(item.lease, lease));
    CONTINUE WHEN FOUND OR item.kind <> 'draw';

    overlapped := overlapped || item.subject;
    INSERT INTO jobs AS job (kind, subject, run_at, dirty, created_at)
    VALUES (item.kind, item.subject, signoff_now() + item.soon, true, signoff_now())
    ON CONFLICT (kind, subject) DO UPDATE
    SET dirty = true, lease = NULL, owner = nullif(job.owner, process),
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
    DELETE FROM copies WHERE subject = ANY (retired) AND subject <> ALL (overlapped);
  END IF;
  RETURN to_json(remaining);
END $$;
