create table site (
  tenant text not null references tenant,
  url text not null,
  -- The scan request and the schedule, as JSON text.
  settings text not null,
  next_scan_at timestamptz,
  primary key (tenant, url)
);
create index on site (next_scan_at);
