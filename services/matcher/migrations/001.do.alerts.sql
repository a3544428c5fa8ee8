-- Every version up to this one has been applied.
create table roster (
  tenant text primary key,
  version integer not null default 0
);

-- Versions that were applied ahead of a missing one.
create table early_version (
  tenant text not null,
  version integer not null,
  at timestamptz not null default now(),
  primary key (tenant, version)
);

-- A row with no record is the tombstone of an erased customer.
create table fingerprint (
  tenant text not null,
  id text not null,
  version integer not null,
  key_id text not null,
  record bytea,
  primary key (id, tenant)
);
create index on fingerprint (tenant, version);

create table alert (
  id text primary key,
  position bigint generated always as identity unique,
  tenant text not null,
  source_key uuid not null,
  customer_id text not null,
  state text not null,
  record jsonb not null,
  -- The time of the read or the triage that the state rests on. An older read cannot change it.
  checked_at timestamptz not null,
  -- The document whose text is the evidence, while the alert is open.
  blob text,
  unique (source_key, tenant, customer_id)
);
create index on alert (customer_id);
create index on alert (tenant, source_key) where state in ('open', 'acknowledged');
create index on alert (blob) where blob is not null;

-- Which alerts each sweep found.
create table finding (
  sweep_id text not null,
  alert bigint not null references alert (position) on delete cascade,
  is_new boolean not null,
  at timestamptz not null default now(),
  primary key (sweep_id, alert)
);
create index on finding (alert);

-- What each of a sweep's URLs gave, so that a message that comes again gets the same answer and changes nothing.
create table outcome (
  number bigint not null,
  sweep_id text not null,
  result jsonb not null,
  at timestamptz not null default now(),
  primary key (number, sweep_id)
);

-- A tenant's copy of a document in the evidence bucket. `key_id` is null until the uploader has stored it.
create table evidence (
  blob text not null,
  tenant text not null,
  key text not null unique,
  key_id text,
  asked_at timestamptz not null default now(),
  primary key (blob, tenant)
);

create table command (
  id text primary key,
  at timestamptz not null default now()
);
create index on command (at);
