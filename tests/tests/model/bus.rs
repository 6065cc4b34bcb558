//! The real slowclock on a real nats-server, with the test in the fast clock's place.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use async_nats::jetstream::{self, consumer, stream};
use async_nats::{Client, ConnectOptions, Subscriber};
use futures_util::{FutureExt, StreamExt};
use isosceles_proto::subject::Lane;
use isosceles_proto::{Answer, Context, Message, Presence, Progress, Request, subject};
use isosceles_tests::stack::binaries;
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio::time::timeout;

pub const PATIENCE: Duration = Duration::from_secs(20);

pub struct Bus {
    client: Client,
    answers: Subscriber,
    presence: Subscriber,
    progress: Subscriber,
    broker: Child,
    port: u16,
    dir: TempDir,
}

impl Bus {
    pub async fn start() -> Self {
        let bus = Self::without_queue().await;
        bus.create_queue().await;
        bus
    }

    pub async fn without_queue() -> Self {
        isosceles_runtime::install_tls();
        let dir = TempDir::new().unwrap();
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let broker = broker(port, dir.path());
        let (client, answers, presence, progress) = connect(port).await;
        Self { client, answers, presence, progress, broker, port, dir }
    }

    pub async fn create_queue(&self) {
        let queue = stream::Config {
            name: subject::STREAM.into(),
            subjects: vec![subject::REASON_ALL.into()],
            retention: stream::RetentionPolicy::WorkQueue,
            storage: stream::StorageType::Memory,
            ..Default::default()
        };
        jetstream::new(self.client.clone()).create_stream(queue).await.unwrap();
        self.create_lane(Lane::OPERATOR).await;
    }

    pub async fn create_lane(&self, lane: Lane) {
        let workers = consumer::pull::Config {
            durable_name: Some(lane.consumer()),
            filter_subject: lane.subject(),
            ack_wait: subject::ACK_WAIT,
            ..Default::default()
        };
        let queue = jetstream::new(self.client.clone()).get_stream(subject::STREAM).await.unwrap();
        queue.create_consumer(workers).await.unwrap();
    }

    /// The broker comes back without the queue.
    pub async fn restart_broker(&mut self) {
        self.broker.kill().await.unwrap();
        self.broker = broker(self.port, self.dir.path());
        (self.client, self.answers, self.presence, self.progress) = connect(self.port).await;
    }

    /// `settings` are keys of `[model]`, in capitals. It inherits none.
    pub fn slowclock(&self, model_url: &str, settings: &[(&str, &str)]) -> Child {
        Command::new(binaries().join("slowclock"))
            .arg("run")
            .current_dir(self.dir.path())
            .env_clear()
            .env("ISOSCELES_NATS__URL", format!("nats://127.0.0.1:{}", self.port))
            .env("ISOSCELES_MODEL__URL", model_url)
            .envs(settings.iter().map(|(key, value)| (format!("ISOSCELES_MODEL__{key}"), value)))
            .stderr(std::fs::File::options().create(true).append(true).open(self.dir.path().join("log")).unwrap())
            .kill_on_drop(true)
            .spawn()
            .expect("slowclock is built; `make test` does that")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.dir.path().join("log")).unwrap_or_default()
    }

    pub async fn publish(&self, subject: &str, message: &impl Message) {
        self.client.publish(subject.to_owned(), message.encode_to_vec().into()).await.unwrap();
        self.client.flush().await.unwrap();
    }

    pub async fn ask(&self, request: &Request) {
        self.ask_in(Lane::OPERATOR, request).await;
    }

    pub async fn ask_in(&self, lane: Lane, request: &Request) {
        let queue = jetstream::new(self.client.clone());
        queue.publish(lane.subject(), request.encode_to_vec().into()).await.unwrap().await.unwrap();
    }

    pub async fn answer(&mut self) -> Answer {
        self.answer_within(PATIENCE).await
    }

    pub async fn answer_within(&mut self, patience: Duration) -> Answer {
        let message = timeout(patience, self.answers.next()).await.expect("an answer comes").unwrap();
        Answer::decode(message.payload).unwrap()
    }

    /// The text of the next progress.
    pub async fn progress(&mut self) -> String {
        let message = timeout(PATIENCE, self.progress.next()).await.expect("progress comes").unwrap();
        Progress::decode(message.payload).unwrap().text
    }

    /// The texts of all progress that has come and was not read yet, without the empty ones.
    pub fn replies_shown(&mut self) -> Vec<String> {
        let mut next = || tokio::task::unconstrained(self.progress.next()).now_or_never().flatten();
        let texts = std::iter::from_fn(&mut next).map(|message| Progress::decode(message.payload).unwrap().text);
        texts.filter(|text| !text.is_empty()).collect()
    }

    /// The next presence of which `wanted` holds.
    pub async fn presence(&mut self, wanted: impl Fn(&Presence) -> bool) -> Presence {
        let search = async {
            loop {
                let presence = Presence::decode(self.presence.next().await.unwrap().payload).unwrap();
                if wanted(&presence) {
                    return presence;
                }
            }
        };
        timeout(PATIENCE, search).await.expect("the presence comes")
    }

    /// Waits until the queue's consumer is in the wanted state.
    pub async fn queue(&self, wanted: impl Fn(&consumer::Info) -> bool) {
        self.lane(Lane::OPERATOR, wanted).await;
    }

    pub async fn lane(&self, lane: Lane, wanted: impl Fn(&consumer::Info) -> bool) {
        let queue = jetstream::new(self.client.clone()).get_stream(subject::STREAM).await.unwrap();
        let search = async {
            while !wanted(&queue.consumer_info(lane.consumer()).await.unwrap()) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        timeout(PATIENCE, search).await.expect("the queue gets there");
    }

    pub async fn drained(&self) {
        self.queue(|queue| queue.num_pending == 0 && queue.num_ack_pending == 0).await;
    }
}

impl Drop for Bus {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("slowclock's log:\n{}", self.log());
        }
    }
}

pub fn request(directive: u64, context: Context) -> Request {
    let deadline = SystemTime::now().duration_since(UNIX_EPOCH).unwrap() + Duration::from_secs(600);
    Request { id: format!("r{directive}"), directive, deadline_ms: deadline.as_millis() as u64, context: Some(context) }
}

fn broker(port: u16, dir: &Path) -> Child {
    let tool = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/bin/nats-server");
    let mut path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<PathBuf>>();
    path.extend(tool.parent().map(Path::to_owned));
    Command::new("nats-server")
        .env("PATH", std::env::join_paths(path).unwrap())
        .args(["--jetstream", "--addr", "127.0.0.1", "--port", &port.to_string(), "--store_dir"])
        .arg(dir)
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .expect("nats-server is installed; `make test` does that")
}

async fn connect(port: u16) -> (Client, Subscriber, Subscriber, Subscriber) {
    let options =
        ConnectOptions::new().retry_on_initial_connect().reconnect_delay_callback(|_| Duration::from_millis(10));
    let client = options.connect(format!("127.0.0.1:{port}")).await.unwrap();
    let answers = client.subscribe(subject::RESULT_ALL).await.unwrap();
    let presence = client.subscribe(subject::WORKER_ALL).await.unwrap();
    let progress = client.subscribe(subject::PROGRESS_ALL).await.unwrap();
    timeout(PATIENCE, client.flush()).await.expect("nats-server starts").unwrap();
    (client, answers, presence, progress)
}
