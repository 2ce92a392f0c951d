-- functions.sql: ee022bb55a9d0f62
CREATE SEQUENCE noted_time;--> statement-breakpoint
CREATE SEQUENCE noted_wall_clock;--> statement-breakpoint
CREATE UNLOGGED TABLE hints (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, sender text NOT NULL, payloads json NOT NULL);
