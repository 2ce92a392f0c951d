-- Writes each call whose guards hold, with the events and jobs of its step. Returns the refs of the others,
-- or null if there are none. `fenced` names the agents, and `refs` all the rows.
--
-- A row gives its document, terms and progress as numbers of lines in `json_lines`, because PostgreSQL
-- reads JSON that is nested in a row three times over.
--
-- This takes the place of commit_steps, which running replicas call until an upgrade has replaced them.
CREATE FUNCTION write_steps(
  fenced text, refs text, new_rows text, changed_rows text, json_lines text, event_rows text, job_rows text, process text)
RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  wanted text[] := string_to_array(refs, ' ');
  line text[] := string_to_array(json_lines, E'\n');
  fenced_agent text;
  locked text;
  inserted int := 0;
  updated int := 0;
  missed text[];
BEGIN
  -- Before any statement below takes its snapshot and reads the epochs. An assignment, unlike PERFORM, needs no plan.
  IF fenced <> '' THEN locked := pg_advisory_xact_lock_shared(1, 0)::text; END IF;
  FOREACH fenced_agent IN ARRAY string_to_array(fenced, ' ') LOOP
    locked := pg_advisory_xact_lock_shared(2, hashtext(fenced_agent))::text;
  END LOOP;

  IF new_rows <> '[]' THEN
    INSERT INTO calls (ref, agent, task, state, version, open, deadline, created_at, changed_at, document, terms, progress)
    SELECT ref, agent, task, state, 1, open, deadline, changed_at, changed_at,
      line[document]::json, line[terms]::json, line[progress]::json
    FROM json_to_recordset(new_rows::json) AS item(
      epoch bigint, not_after bigint, ref text, agent text, task text, state text, open boolean, deadline bigint,
      changed_at bigint, document int, terms int, progress int)
    WHERE (epoch IS NULL OR epoch = (SELECT epoch FROM agents WHERE name = item.agent))
      AND (not_after IS NULL OR not_after > signoff_now())
    ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS inserted = ROW_COUNT;
  END IF;

  IF changed_rows <> '[]' THEN
    UPDATE calls
    SET state = item.state, version = item.version, open = item.open, deadline = item.deadline,
      changed_at = item.changed_at, progress = line[item.progress]::json
    FROM json_to_recordset(changed_rows::json) AS item(
      epoch bigint, not_after bigint, ref text, agent text, state text, version int, open boolean, deadline bigint,
      changed_at bigint, progress int)
    WHERE calls.ref = item.ref AND calls.version = item.version - 1
      AND (epoch IS NULL OR epoch = (SELECT epoch FROM agents WHERE name = item.agent))
      AND (not_after IS NULL OR not_after > signoff_now());
    GET DIAGNOSTICS updated = ROW_COUNT;
  END IF;

  -- A guard seldom fails, so it is cheaper to find out afterwards which did than to have each write say so.
  IF inserted + updated < cardinality(wanted) THEN
    missed := ARRAY (
      SELECT one FROM unnest(wanted) AS one
      WHERE NOT EXISTS (SELECT FROM calls WHERE ref = one AND xmin = pg_current_xact_id_if_assigned()::xid));
    IF inserted + updated + cardinality(missed) <> cardinality(wanted) THEN
      RAISE EXCEPTION 'One transaction wrote the same version of a call twice';
    END IF;
  END IF;

  INSERT INTO events (at, type, actor, agent, task, call, data)
  SELECT at, type, actor, agent, task, call, data
  FROM json_to_recordset(event_rows::json) AS (step text, at bigint, type text, actor text, agent text, task text, call text, data json)
  WHERE (step = ANY (missed)) IS NOT TRUE;

  IF job_rows <> '[]' THEN
    INSERT INTO jobs AS job (kind, subject, payload, run_at, owner, dirty, created_at)
    SELECT DISTINCT ON (kind COLLATE "C", subject COLLATE "C") kind, subject, payload,
      CASE WHEN first THEN job_lease_end() ELSE signoff_now() + coalesce("delayMs", 0) END,
      CASE WHEN first THEN process END, first IS TRUE, signoff_now()
    FROM json_to_recordset(job_rows::json) AS (step text, kind text, subject text, payload json, "delayMs" bigint, first boolean)
    WHERE (step = ANY (missed)) IS NOT TRUE
    ORDER BY kind COLLATE "C", subject COLLATE "C", first, "delayMs" NULLS FIRST
    ON CONFLICT (kind, subject) DO UPDATE
    SET version = job.version + 1, run_at = CASE WHEN job.owner IS NULL THEN least(job.run_at, excluded.run_at) ELSE job.run_at END;
  END IF;
  RETURN to_json(missed);
END $$;
