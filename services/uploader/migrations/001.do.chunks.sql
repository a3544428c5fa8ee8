-- Pieces of a parcel or blob that is not yet whole.
create table chunk (
  whole text not null,
  index integer not null,
  bytes bytea not null,
  at timestamptz not null default now(),
  primary key (whole, index)
);
alter table chunk alter bytes set storage external;
