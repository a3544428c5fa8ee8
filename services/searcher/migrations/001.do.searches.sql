create table sweep (
  id text primary key,
  version integer not null default 0,
  status text not null default 'running',
  -- Counted before each request is made, so that the budget holds across replicas and crashes.
  requests integer not null default 0,
  failures_in_a_row integer not null default 0
);

-- Each page bought, so that a message that comes again buys nothing twice. A row with no URLs is a request under way.
create table purchase (
  query bigint not null,
  step text not null,
  sweep_id text not null,
  claimed_at timestamptz not null default now(),
  urls text[],
  is_full boolean,
  primary key (sweep_id, query, step)
);

-- One row for each provider's address: when the next request may go.
create table pace (
  address text primary key,
  next_at timestamptz not null,
  held_until timestamptz not null default '-infinity'
);
