-- The key is a hash of kind and value, which keeps the index small. A global entry has the empty tenant.
create table entry (
  key uuid not null,
  tenant text not null,
  kind text not null,
  value text not null,
  reason text not null,
  added_at timestamptz not null default now(),
  expires_at timestamptz,
  primary key (key, tenant)
);
-- Each URL is tried against several prefixes and domains, which are few among millions of single URLs.
create index on entry (key) where kind = 'prefix';
create index on entry (split_part(value, '/', 1)) where kind = 'prefix';
create index on entry (value) where kind = 'domain';
create index on entry (expires_at) where expires_at is not null;

-- A search request has room for few exclusions, so the domains that turn up most go first.
create table drop_count (
  domain text primary key,
  urls bigint not null
);

-- The last download of each URL, by any tenant's sweep. `result` is a read with its blob, or why there is no text.
create table fetched (
  key uuid primary key,
  result jsonb not null,
  stored_at timestamptz not null,
  checked_at timestamptz not null
);
create index on fetched (stored_at);

create table command (
  id text primary key,
  at timestamptz not null default now()
);
create index on command (at);
