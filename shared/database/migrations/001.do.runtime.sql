-- Messages that committed with a state change, and are not yet in their stream.
create table outbox (
  position bigint generated always as identity primary key,
  stream text not null,
  subject text not null,
  id text not null,
  data bytea not null
);

-- Deliveries that a handler put off, which do not count as attempts.
create table deferral (
  message text primary key,
  count integer not null,
  at timestamptz not null default now()
);
