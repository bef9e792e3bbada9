pub(crate) mod mistakes; pub(crate) mod rate; pub(crate) mod rooms;
