-- A plain cast would keep only 15 digits, as would a server that is set to print fewer.
SET LOCAL extra_float_digits = 1;--> statement-breakpoint
-- Versions are compared to as many decimals as the stored one has. A time was kept in whole milliseconds.
ALTER TABLE "sightings" ALTER COLUMN "version" SET DATA TYPE numeric
	USING "version"::text::numeric + CASE WHEN "version" < 1e11 THEN 0.000000 ELSE 0 END;
