//! Reads messages from stdin and writes messages to stdout.

use std::io::{self, Cursor, Read, Write};
use std::pin::Pin;
use std::sync::LazyLock;
use std::sync::mpsc::Sender;
use std::task::{Context, Poll, ready};
use std::thread;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::{mpsc, oneshot};

use super::framing;

/// The input for tower-lsp, which holds only the valid messages from stdin.
pub struct Input {
    frames: mpsc::UnboundedReceiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

/// Starts reading stdin. When `exit` arrives or stdin closes, the input ends and the receiver gets the exit status.
///
/// The reader never waits for the server, so a client that writes without reading cannot deadlock with it.
pub fn listen() -> (Input, oneshot::Receiver<u8>) {
    let (sender, frames) = mpsc::unbounded_channel();
    let (report, status) = oneshot::channel();
    thread::spawn(move || report.send(forward(&sender)));
    (Input { frames, current: Cursor::default() }, status)
}

fn forward(frames: &mpsc::UnboundedSender<Vec<u8>>) -> u8 {
    let (mut stdin, mut is_shut_down) = (io::stdin().lock(), false);
    while let Ok(Some(body)) = framing::next_body(&mut stdin) {
        match framing::decode(&body) {
            Ok(message) if message["method"] == "exit" => return u8::from(!is_shut_down),
            Ok(message) => {
                is_shut_down |= message["method"] == "shutdown";
                let _ = frames.send(framing::frame(&message));
            }
            Err(refusal) => send(&refusal),
        }
    }
    0
}

impl AsyncRead for Input {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(ready!(self.frames.poll_recv(cx)).unwrap_or_default());
        }
        let length = self.current.read(buffer.initialize_unfilled())?;
        buffer.advance(length);
        Poll::Ready(Ok(()))
    }
}

/// Queues a message, from any thread. Errors are ignored, because a lost client also closes stdin.
pub fn send(message: &impl serde::Serialize) {
    let _ = WRITER.send(Outgoing::Frames(framing::frame(message)));
}

/// Waits until all queued messages are written, or until `timeout` in case the client has stopped reading.
pub fn drain(timeout: Duration) {
    let (done, written) = std::sync::mpsc::channel();
    let _ = WRITER.send(Outgoing::Mark(done));
    let _ = written.recv_timeout(timeout);
}

enum Outgoing {
    Frames(Vec<u8>),
    /// The writer drops this sender once everything before it is written.
    Mark(Sender<()>),
}

/// The queue of the writer thread, which is the only thread that blocks when the client does not read.
static WRITER: LazyLock<Sender<Outgoing>> = LazyLock::new(|| {
    let (sender, outgoing) = std::sync::mpsc::channel();
    thread::spawn(move || {
        for next in outgoing {
            match next {
                Outgoing::Frames(frames) => _ = io::stdout().write_all(&frames).and_then(|()| io::stdout().flush()),
                Outgoing::Mark(done) => drop(done),
            }
        }
    });
    sender
});

/// The output for tower-lsp. Each write holds whole frames and is queued as a whole, so its bytes never interleave with
/// those of [`send`].
pub struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, frames: &[u8]) -> Poll<io::Result<usize>> {
        let _ = WRITER.send(Outgoing::Frames(frames.to_vec()));
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
