-- The read model. Each row is its owner's record, as MessagePack, with the columns that queries need.
-- All four can be emptied, and filled again by `spoor replay read-model`.
create table tenant (
  id text primary key,
  version integer not null,
  record bytea not null,
  stored_at timestamptz not null default now()
);

create table scan (
  id text primary key,
  version integer not null,
  record bytea not null,
  stored_at timestamptz not null default now(),
  tenant text not null,
  domain text not null,
  status text not null,
  deleted boolean not null,
  risk integer,
  created_at timestamptz not null
);
create index on scan (created_at, id);
create index on scan (tenant, domain, created_at);

create table sweep (
  id text primary key,
  version integer not null,
  record bytea not null,
  stored_at timestamptz not null default now(),
  tenant text not null,
  created_at timestamptz not null
);
create index on sweep (tenant, created_at, id);

create table alert (
  id text primary key,
  version integer not null,
  record bytea not null,
  stored_at timestamptz not null default now(),
  tenant text not null,
  source text not null,
  -- A URL can be too long for an index.
  source_hash text not null,
  state text not null,
  confidence text not null,
  last_seen timestamptz not null
);
create index on alert (tenant, source_hash, id);
create index on alert (tenant, id);

-- The rest is the gateway's own, and no rebuild touches it.

-- Keeps a late or replayed event from bringing an erased customer's alert back.
create table erased_alert (id text primary key);

create table token (
  name text primary key,
  hash text not null unique,
  tenant text,
  created_at timestamptz not null default now(),
  revoked_at timestamptz
);

create table sign_in (
  hash text primary key,
  token_hash text not null,
  expires_at timestamptz not null
);

create table audit (
  id bigint generated always as identity primary key,
  at timestamptz not null default now(),
  who text not null,
  address text,
  action text not null,
  tenant text,
  detail text not null
);
create index on audit (tenant, id);

-- The last express scan that each IP address asked for.
create table express_caller (
  address text primary key,
  scan_id text not null,
  at timestamptz not null default now()
);
