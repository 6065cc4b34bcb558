//! What every binary needs before it can do its own job.

pub mod agents;
pub mod bus;
pub mod cli;
pub mod config;
pub mod doctor;
pub mod health;
pub mod http;
mod load;
pub mod log;
pub mod tools;

pub use config::Config;
pub use load::ConfigError;
pub use secrecy::{ExposeSecret, SecretString};

/// Picks the TLS provider. Call it first: without one, building any client panics, even for plain HTTP.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds with only a C compiler")]
pub fn install_tls() {
    // An error only means that it is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Listens for SIGINT and SIGTERM from now on, and resolves at the first.
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// The innermost cause, such as "Connection refused". The outer ones only repeat the address.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Runs a process's work on this one thread.
pub fn block_on<T, E: From<std::io::Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A name lookup that hangs would hold up the exit.
    runtime.shutdown_background();
    result
}
