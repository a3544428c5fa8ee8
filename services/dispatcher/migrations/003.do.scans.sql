create table scan (
  id text primary key,
  position bigint generated always as identity unique,
  tenant text not null,
  domain text not null,
  finished boolean not null default false,
  -- A deleted scan keeps its row, so that a request which is delivered again does not bring it back.
  deleted boolean not null default false,
  -- The record as it is published, less the webhook.
  record jsonb not null,
  -- The dispatcher's own counters and state.
  course jsonb not null,
  webhook_url text,
  webhook_sealed_key bytea,
  declaration jsonb,
  robots text,
  -- When to look at the scan if nothing else happens to it: its time limit, a lost write, the end of its retention.
  due_at timestamptz
);
create index on scan (tenant, domain, position);
create index on scan (position) where not finished;
create index on scan (due_at) where due_at is not null;

-- The frontier and its outcome. The crawl has a row for each page found, and each verification round one for each
-- page that it revisits.
create table scan_page (
  scan_id text not null references scan,
  round text not null,
  url text not null,
  position bigint generated always as identity,
  -- queued, leased, done, or passed: no page of its own, such as a redirect or a download.
  state text not null default 'queued',
  -- How many pages of the same shape were found before it. The lowest go first.
  shape text not null default '',
  rank integer not null default 0,
  lease_id text,
  turn integer,
  attempts integer not null default 0,
  resumed boolean not null default false,
  -- Pages that did the same share a signature. A flagged one wrote something optional, or called a tracker.
  signature text,
  flagged boolean not null default false,
  result jsonb,
  primary key (scan_id, round, url)
);
create index on scan_page (scan_id, round, resumed desc, rank, position) where state = 'queued';
create index on scan_page (scan_id, lease_id) where state = 'leased';
create index on scan_page (scan_id, shape, rank);

-- The evidence, unclassified, so that a report can be built again after the taxonomy has changed.
create table scan_sighting (
  scan_id text not null references scan,
  kind text not null,
  -- A hash, as a cookie's name, domain and path together can outgrow an index entry.
  key text not null,
  pass text not null,
  position bigint generated always as identity,
  page text not null,
  count bigint not null,
  data jsonb not null,
  primary key (scan_id, kind, key, pass)
);
