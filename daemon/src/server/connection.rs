//! Reading from and writing to one client.

use std::io;
use std::sync::Arc;

use interprocess::local_socket::tokio::Stream;
use reglow_protocol::Request;
use reglow_protocol::net::{Encoder, GREETING, Hello, check_greeting, decode, frame_length};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use super::outbox::{Outbox, Parcel};

pub type ClientId = u64;

pub enum Event {
    Joined(Hello, Arc<Outbox>),
    Asked(Request),
    Left,
}

pub async fn serve(id: ClientId, stream: Stream, events: mpsc::Sender<(ClientId, Event)>) {
    let _ = converse(id, &stream, &events).await;
    let _ = events.send((id, Event::Left)).await;
}

async fn converse(id: ClientId, mut stream: &Stream, events: &mpsc::Sender<(ClientId, Event)>) -> io::Result<()> {
    let tell = async |event| events.send((id, event)).await.map_err(|_| io::Error::other("the daemon has ended"));
    let (mut input, mut greeting) = (BufReader::new(stream), [0; 8]);
    input.read_exact(&mut greeting).await?;
    stream.write_all(&GREETING).await?;
    check_greeting(greeting)?;
    let hello: Hello = read(&mut input).await?;
    let outbox = Arc::new(Outbox::new(hello.interest));
    tell(Event::Joined(hello, outbox.clone())).await?;
    let reading = async {
        loop {
            tell(Event::Asked(read(&mut input).await?)).await?;
        }
    };
    let writing = async {
        let _ = write(stream, &outbox).await;
        // What a client said before it died still counts.
        std::future::pending().await
    };
    tokio::select! {
        biased;
        never = writing => never,
        result = reading => result,
    }
}

async fn read<T: DeserializeOwned>(input: &mut BufReader<&Stream>) -> io::Result<T> {
    let (mut header, mut bytes) = ([0; 4], Vec::new());
    input.read_exact(&mut header).await?;
    let length = frame_length(header)?;
    match input.take(length).read_to_end(&mut bytes).await? as u64 == length {
        true => decode(&bytes),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

async fn write(mut stream: &Stream, outbox: &Outbox) -> io::Result<()> {
    let mut encoder = Encoder::default();
    loop {
        match outbox.take().await {
            Parcel::Resume(bookmark) => encoder.resume(bookmark),
            Parcel::Update(update, is_last) => {
                tracing::info_span!("encode").in_scope(|| encoder.update(update, is_last))
            }
            Parcel::Relayed(relayed) => encoder.relay(relayed),
            Parcel::Answer(answer) => encoder.answer(answer),
            Parcel::Early(blob) => encoder.blob(&blob),
        }
        for chunk in encoder.take() {
            stream.write_all(&chunk).await?;
        }
        // A fast reader must not keep the event loop from its files.
        tokio::task::yield_now().await;
    }
}
