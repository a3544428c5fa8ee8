-- The sweeps that have downloads here. An ended one keeps its row, so that a replay downloads nothing.
create table sweep (
  id text primary key,
  version integer not null default 0,
  status text not null default 'running',
  region text
);

-- `number` is the URL's row in the orchestrator's ledger. A result stays until its sweep ends, in case it is asked again.
create table download (
  sweep_id text not null,
  number bigint not null,
  request jsonb not null,
  host text not null,
  attempts integer not null default 0,
  not_before timestamptz not null default now(),
  lease_id text,
  lease_index integer,
  result jsonb,
  finished_at timestamptz,
  primary key (sweep_id, number)
);
create index on download (sweep_id, number) where lease_id is null and finished_at is null;
create index on download (lease_id) where lease_id is not null;
