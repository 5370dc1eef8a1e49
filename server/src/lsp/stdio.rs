//! The two ends of the connection.

use std::io::{self, Cursor, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::thread;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::{mpsc, oneshot};

use super::framing;

/// The valid messages of stdin, framed again.
pub struct Input {
    frames: mpsc::UnboundedReceiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

/// Starts reading stdin. The input ends at `exit` as it does when stdin closes, and the exit status is then sent.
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

/// Writes one message at once, from any thread. A client that is gone is noticed at the input.
pub fn send(message: &impl serde::Serialize) {
    let _ = write_whole(&framing::frame(message));
}

fn write_whole(frames: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(frames).and_then(|()| stdout.flush())
}

/// Stdout for tower-lsp. It hands over whole frames, and each write takes all of them, so they never mix with those
/// of [`send`].
pub struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, frames: &[u8]) -> Poll<io::Result<usize>> {
        let _ = write_whole(frames);
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
