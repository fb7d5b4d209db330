//! TCP and UDP over IPv4. No operation blocks: one that would have to fails with `WouldBlock`.

use std::io;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use mio::net::{TcpListener, TcpStream, UdpSocket};
use mio::unix::SourceFd;
use mio::{Interest, Registry, Token};
use rustc_hash::FxHashMap;
use rustix::io::Errno;
use rustix::net::{self, RecvFlags, SendFlags, sockopt};

use super::characters::{Leftover, Unit};
use super::{MOST_STREAM_READ, read_with};
use crate::table::{Handle, Kind, Table};

/// A host is four decimal numbers without leading zeros, which is all that the standard library's parser accepts.
pub fn address(host: &[u8], port: u32) -> Result<SocketAddrV4, Errno> {
    let host = str::from_utf8(host).ok().and_then(|host| host.parse().ok());
    host.zip(port.try_into().ok()).map(|(host, port)| SocketAddrV4::new(host, port)).ok_or(Errno::INVAL)
}

enum Endpoint {
    Listener(TcpListener),
    /// A program has one type for TCP and UDP, and the system decides what an operation of the other kind means.
    Socket(OwnedFd),
}

pub struct Sockets {
    table: Table<Endpoint>,
    leftovers: FxHashMap<Handle, Leftover>,
    registry: Registry,
}

impl Sockets {
    /// Each socket is registered for as long as it is open, with its handle as its token.
    pub fn new(registry: Registry) -> Sockets {
        Sockets { table: Table::new(Kind::Socket), leftovers: FxHashMap::default(), registry }
    }

    fn add(&mut self, endpoint: Endpoint) -> io::Result<Handle> {
        let fd = match &endpoint {
            Endpoint::Listener(listener) => listener.as_raw_fd(),
            Endpoint::Socket(socket) => socket.as_raw_fd(),
        };
        let handle = self.table.insert(endpoint);
        let interest = Interest::READABLE | Interest::WRITABLE;
        let registered = self.registry.register(&mut SourceFd(&fd), Token(handle.0 as usize), interest);
        registered.map(|()| handle).inspect_err(|_| self.close(handle))
    }

    fn add_stream(&mut self, stream: TcpStream) -> io::Result<Handle> {
        // Sends are unbuffered, and two in a row should not wait for a delayed acknowledgement. It is only a hint.
        let _ = stream.set_nodelay(true);
        self.add(Endpoint::Socket(stream.into()))
    }

    fn socket(&self, handle: Handle) -> Result<BorrowedFd<'_>, Errno> {
        match self.table.get(handle) {
            Some(Endpoint::Socket(socket)) => Ok(socket.as_fd()),
            _ => Err(Errno::BADF),
        }
    }

    pub fn close(&mut self, handle: Handle) {
        self.table.remove(handle);
        self.leftovers.remove(&handle);
    }

    pub fn listen(&mut self, address: SocketAddrV4) -> io::Result<Handle> {
        let listener = TcpListener::bind(address.into())?;
        // Connections pile up while the program computes, so ask for the longest backlog that the system allows.
        net::listen(&listener, i32::MAX)?;
        self.add(Endpoint::Listener(listener))
    }

    pub fn accept(&mut self, handle: Handle) -> io::Result<Handle> {
        let Some(Endpoint::Listener(listener)) = self.table.get(handle) else { return Err(Errno::BADF.into()) };
        let (stream, _) = listener.accept()?;
        self.add_stream(stream)
    }

    pub fn start_connecting(&mut self, address: SocketAddrV4) -> io::Result<Handle> {
        self.add_stream(TcpStream::connect(address.into())?)
    }

    /// Closes the socket if the connection has failed.
    pub fn finish_connecting(&mut self, handle: Handle) -> io::Result<Handle> {
        let socket = self.socket(handle)?;
        match sockopt::socket_error(socket).flatten().map(|()| net::getpeername(socket)) {
            Ok(Ok(_)) => Ok(handle),
            Ok(Err(Errno::NOTCONN)) => Err(Errno::WOULDBLOCK.into()),
            Ok(Err(error)) | Err(error) => {
                self.close(handle);
                Err(error.into())
            }
        }
    }

    /// Sends the bytes from `sent` on, and keeps that count up to date for the next attempt.
    pub fn send(&self, handle: Handle, bytes: &[u8], sent: &mut usize) -> io::Result<()> {
        let socket = self.socket(handle)?;
        while *sent < bytes.len() {
            *sent += net::send(socket, &bytes[*sent..], SendFlags::empty())?;
        }
        Ok(())
    }

    pub fn receive(&mut self, handle: Handle, max: u32, unit: Unit) -> io::Result<Vec<u8>> {
        self.socket(handle)?;
        let mut leftover = self.leftovers.remove(&handle).unwrap_or_default();
        let bytes = leftover.read(max as usize, unit, |max| Ok(self.receive_from(handle, max as u32)?.1));
        self.leftovers.insert(handle, leftover);
        bytes
    }

    pub fn bind(&mut self, address: SocketAddrV4) -> io::Result<Handle> {
        self.add(Endpoint::Socket(UdpSocket::bind(address.into())?.into()))
    }

    pub fn send_to(&self, handle: Handle, address: SocketAddrV4, bytes: &[u8]) -> io::Result<()> {
        net::sendto(self.socket(handle)?, bytes, SendFlags::empty(), &address)?;
        Ok(())
    }

    /// A stream names no sender, which gives 0.0.0.0 and port 0.
    pub fn receive_from(&self, handle: Handle, max: u32) -> io::Result<(SocketAddrV4, Vec<u8>)> {
        let socket = self.socket(handle)?;
        let mut sender = None;
        let bytes = read_with(MOST_STREAM_READ.min(max as usize), |buffer| {
            let ((filled, _), _, from) = net::recvfrom(socket, buffer, RecvFlags::empty())?;
            sender = from.and_then(|from| from.try_into().ok());
            Ok(filled)
        })?;
        Ok((sender.unwrap_or(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0)), bytes))
    }
}
