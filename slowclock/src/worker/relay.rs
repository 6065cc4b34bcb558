//! Publishes a reply while the model writes it.

use std::time::Duration;

use async_nats::Client;
use isosceles_proto::{Message, Progress, subject};
use tokio::sync::watch;

const PAUSE: Duration = Duration::from_millis(200);

pub struct Relay {
    pub client: Client,
    pub link: watch::Receiver<bool>,
    /// The last one that was published.
    pub progress: Progress,
}

impl Relay {
    /// Follows the model's `output`, until the call is over and this future is dropped.
    pub async fn follow<T>(mut self, mut output: watch::Receiver<String>) -> T {
        while output.changed().await.is_ok() {
            let reply = crate::answer::reply_so_far(&output.borrow_and_update());
            if self.progress.text.starts_with(&reply) || !*self.link.borrow() {
                continue;
            }
            self.progress.text = reply;
            // The next one, or the answer, makes up for one that is lost.
            let subject = subject::progress(&self.progress.request);
            let _ = self.client.publish(subject, self.progress.encode_to_vec().into()).await;
            tokio::time::sleep(PAUSE).await;
        }
        std::future::pending().await
    }
}
