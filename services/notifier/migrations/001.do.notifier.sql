-- What the notifier has heard from other services. Each `record` is its owner's, as MessagePack.
create table tenant (
  id text primary key,
  version integer not null,
  record bytea not null
);

create table scan (
  id text primary key,
  version integer not null,
  tenant text not null,
  finished_at timestamptz not null,
  -- Null once the scan is deleted. The row stays, so that a late event tells nobody of it again.
  record bytea
);
create index on scan (finished_at);

create table sweep (
  id text primary key,
  tenant text not null,
  ended_at timestamptz not null,
  new_alerts integer not null,
  record bytea not null,
  reported boolean not null default false,
  heard_at timestamptz not null default now()
);
create index on sweep (ended_at);
create index on sweep (id) where not reported;

-- Each time that a sweep raised or reopened an alert.
create table raised (
  sweep_id text not null,
  alert_id text not null,
  tenant text not null,
  raised_at timestamptz not null,
  -- The webhook call that tells of it.
  delivery_id text not null,
  -- Both null once the customer is erased. The row stays, so that the sweep's count still adds up.
  source text,
  record bytea,
  primary key (sweep_id, alert_id)
);
create index on raised (alert_id);
create index on raised (delivery_id);
create index on raised (raised_at);

create table erased_alert (id text primary key);

-- A mail or a webhook call. Its id follows from its cause, so hearing the cause again adds none.
-- Its content is made at each attempt, so a resend leaves out customers erased meanwhile.
create table delivery (
  id text primary key,
  position bigint generated always as identity unique,
  tenant text,
  channel text not null,
  type text not null,
  about text not null,
  -- Deliveries in one lane go one at a time, so a dead endpoint holds up only its own.
  lane text not null,
  -- A scan's own webhook, in place of the tenant's.
  own_webhook boolean not null,
  state text not null default 'pending',
  created_at timestamptz not null default now(),
  next_attempt_at timestamptz default now(),
  give_up_at timestamptz not null default now() + interval '1 day',
  failures integer not null default 0,
  attempts jsonb not null default '[]'
);
create index on delivery (lane, next_attempt_at) where state = 'pending';
create index on delivery (about);
create index on delivery (tenant, position);
