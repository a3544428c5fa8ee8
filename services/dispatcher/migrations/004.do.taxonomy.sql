create table taxonomy_import (
  external_id text primary key,
  entry jsonb not null
);

-- A category for a cookie, or an accepted finding. An empty site or subject stands for all.
create table taxonomy_decision (
  id integer generated always as identity primary key,
  kind text not null,
  rule text not null,
  subject text not null,
  site text not null,
  value text not null,
  reason text not null,
  decided_at timestamptz not null default now(),
  unique (kind, rule, subject, site)
);

-- One row. Each replica keeps the taxonomy in memory for as long as the version stands.
create table taxonomy_state (
  version integer not null,
  next_sync_at timestamptz not null,
  failed_syncs integer not null
);
insert into taxonomy_state values (1, now(), 0);
