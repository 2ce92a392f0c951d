-- A call's one `note` becomes a list of notes, each with its author and decision. Where several people
-- voted, their notes were joined and nothing says whose they were, so the text stays whole and has no
-- author. With no vote, it came with a repeated denial. `jsonb` would reorder the keys of the evidence.
UPDATE calls
SET progress = (
  SELECT json_object_agg(key, value) FROM (
    SELECT key, value FROM json_each(progress) WHERE key <> 'note'
    UNION ALL
    SELECT 'notes', json_build_array(json_strip_nulls(json_build_object(
      'person', CASE WHEN json_array_length(progress->'votes') = 1 THEN progress->'votes'->0->>'person' END,
      'decision', coalesce(progress->'votes'->-1->>'vote', 'deny'),
      'text', progress->>'note')))
  ) AS fields)
WHERE progress::text LIKE '%"note"%' AND progress->>'note' IS NOT NULL;
