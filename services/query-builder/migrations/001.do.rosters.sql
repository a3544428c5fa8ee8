create table roster (
  tenant text primary key,
  version integer not null default 0,
  customers integer not null default 0,
  phone_region text,
  tenant_version integer not null default 0
);

-- A row with no `sealed` is the tombstone of an erased customer.
create table customer (
  tenant text not null,
  id text not null,
  sealed bytea,
  key_id text,
  -- Keyed, and tells an unchanged customer without opening the row.
  digest text,
  version integer not null,
  changed_at timestamptz not null,
  -- The place in the line for searches: 0 until the first, then the time of the last in milliseconds.
  turn bigint not null default 0,
  searched_at timestamptz,
  last_sweep text,
  primary key (id, tenant)
);
create index on customer (tenant, turn, id) where sealed is not null;
create index on customer (version, tenant);
create index on customer (key_id);

create table command (
  id text primary key,
  at timestamptz not null default now()
);
create index on command (at);
