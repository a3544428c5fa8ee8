create table tenant (
  id text primary key,
  version integer not null,
  settings jsonb not null,
  webhook_url text,
  webhook_key bytea,
  created_at timestamptz not null default now(),
  next_sweep_at timestamptz
);
create index on tenant (next_sweep_at);

-- `record` is what is published; `work` is how far the ledger has got. The row's lock orders a sweep's changes.
create table sweep (
  id text primary key,
  position bigint generated always as identity unique,
  tenant text not null,
  public_id text not null,
  record jsonb not null,
  work jsonb not null,
  ended_at timestamptz,
  -- When the sweep next needs attention if no message comes: to publish its progress, reissue work or give up.
  due_at timestamptz,
  pruned boolean not null default false,
  unique (tenant, public_id)
);
create index on sweep (due_at) where due_at is not null;

-- The queries that cover one customer or one pack. A group is deleted once its last query has an outcome.
create table query_group (
  sweep_id text not null,
  number integer not null,
  customers text[] not null,
  never_searched integer not null,
  whole boolean not null,
  primary key (sweep_id, number)
);

-- `sealed` is the query, and is cleared once it has an outcome. The digest is keyed, and differs from sweep to sweep.
create table query (
  number bigint generated always as identity primary key,
  sweep_id text not null,
  group_number integer not null,
  digest text not null unique,
  sealed bytea,
  state text not null default 'waiting',
  reason text
);
create index on query (sweep_id, group_number);
create index on query (sweep_id, state, number) where state in ('waiting', 'searching');

-- `state` is a step on the way, or the one outcome. `job` is what the next step needs.
create table url (
  number bigint generated always as identity primary key,
  sweep_id text not null,
  key uuid not null,
  url text not null,
  state text not null,
  job jsonb not null default '{}',
  reason text,
  entry text,
  alerts integer not null default 0,
  unique (key, sweep_id)
);
create index on url (sweep_id, state, number);

create table command (
  id text primary key,
  at timestamptz not null default now()
);
create index on command (at);
