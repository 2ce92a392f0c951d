ALTER TABLE "readings" DROP CONSTRAINT "readings_memory_memories_ref_fk";
