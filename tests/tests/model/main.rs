//! slowclock and its model. The tests in `real` need a real model, and run with `make test-model`.

mod answers;
mod bus;
mod lanes;
mod real;
mod routing;
mod sample;
mod streaming;
mod worker;
