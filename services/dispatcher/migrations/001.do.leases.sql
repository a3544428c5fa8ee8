-- Open leases only. A report or parcel for a lease with no row belongs to a superseded attempt.
create table lease (
  id text primary key,
  kind text not null,
  job_id text not null,
  region text not null,
  node text,
  deadline timestamptz not null,
  -- Results travel through the uploader and may arrive after the node's last report, which waits here for them.
  received integer[] not null default '{}',
  ending jsonb,
  issued_at timestamptz not null default now()
);
create index on lease (job_id);
create index on lease (deadline);

create table node (
  region text not null,
  id text not null,
  services text[] not null,
  version text not null,
  last_seen timestamptz not null,
  presence text not null check (presence in ('alive', 'stale', 'stopped')),
  drained boolean not null default false,
  primary key (region, id)
);
