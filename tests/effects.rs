//! The event loop and the effects, through programs in `tests/effects` whose `#|` lines give their output.

mod support;

use std::fs::{self, File};
use std::io::Read;
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::Duration;

use support::{EMULATOR, Finished, bend, repository, run, scratch};
use tempfile::TempDir;
use wait_timeout::ChildExt;

const MODES: [&str; 2] = ["run-rs --threads 2", "run-c --threads 2"];

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// One run, in a folder of its own, with its streams in the files `stdout` and `stderr` there.
struct Trial {
    folder: TempDir,
    program: PathBuf,
    command: Command,
}

impl Trial {
    fn new(mode: &str, name: &str) -> Trial {
        let folder = TempDir::new().unwrap();
        let program = repository().join(format!("tests/effects/{name}.bend"));
        let stream = |name| File::create(folder.path().join(name)).unwrap();
        let mut command = bend(mode);
        command.arg(&program).current_dir(&folder).stdout(stream("stdout")).stderr(stream("stderr"));
        Trial { folder, program, command }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn finish(&mut self) -> Finished {
        let mut child = self.command.spawn().unwrap();
        child.wait_timeout(PATIENCE).unwrap();
        child.kill().unwrap();
        let status = child.wait().unwrap().code();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| fs::read_to_string(self.path(name)).unwrap());
        Finished { status, stdout, stderr }
    }

    #[track_caller]
    fn check(&mut self, arguments: &[&str]) {
        self.command.args(["--stats", "--"]).args(arguments);
        self.finish().assert_promised(&fs::read_to_string(&self.program).unwrap(), &self.command);
    }
}

#[test]
fn computations_take_turns_in_the_order_of_the_queue_and_the_channels() {
    for mode in MODES.into_iter().chain([EMULATOR]) {
        Trial::new(mode, "channels").check(&[]);
    }
}

#[test]
fn timers_fire_in_the_order_of_their_deadlines() {
    for mode in MODES {
        Trial::new(mode, "timers").check(&[]);
    }
}

#[test]
fn a_long_loop_runs_in_constant_space() {
    for mode in MODES {
        Trial::new(&format!("{mode} --max-memory 1MB"), "long_loop").check(&[]);
    }
}

#[test]
fn dropped_channels_and_files_are_released() {
    for mode in MODES {
        let trial = Trial::new(&format!("{mode} --max-memory 2MB"), "dropped");
        fs::write(trial.path("text"), "text").unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -n 200; exec \"$@\" --stats", "sh"]).current_dir(&trial.folder);
        let finished = Finished::of(shell.arg(trial.command.get_program()).args(trial.command.get_args()));
        finished.assert_promised(&fs::read_to_string(&trial.program).unwrap(), mode);
    }
}

#[test]
fn files_are_read_and_written() {
    for mode in MODES {
        let mut trial = Trial::new(mode, "files");
        File::create(trial.path("huge")).unwrap().set_len(1 << 32).unwrap();
        assert!(Command::new("mkfifo").arg(trial.path("fifo")).status().unwrap().success());
        trial.check(&[]);
        assert_eq!(fs::read_to_string(trial.path("text")).unwrap(), "café!\n");
        // `huge` was made with mode 0666, under the same umask.
        let [ours, theirs] = ["huge", "text"].map(|name| trial.path(name).metadata().unwrap().permissions().mode());
        assert_eq!(theirs, ours & !0o022);
    }
}

#[test]
fn a_program_sees_its_surroundings_and_runs_children() {
    for mode in MODES {
        let mut trial = Trial::new(mode, "process");
        trial.command.envs([("GREETING", "héllo"), ("EMPTY", "")]);
        trial.check(&["one", "--two"]);
    }
}

#[test]
fn sockets_carry_streams_and_datagrams() {
    let listen = || TcpListener::bind("127.0.0.1:0").unwrap();
    for mode in MODES {
        let (peer, anchor) = (listen(), listen());
        let deaf = TcpStream::connect(anchor.local_addr().unwrap()).unwrap();
        let free_tcp = listen().local_addr();
        let free_udp = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr();
        let ports = [("TCP", free_tcp), ("UDP", free_udp), ("DEAF", deaf.local_addr()), ("PEER", peer.local_addr())];
        let reader = thread::spawn(move || {
            let (mut flood, _) = peer.accept().unwrap();
            peer.accept().unwrap();
            let mut text = String::new();
            flood.read_to_string(&mut text).unwrap();
            text
        });
        let mut trial = Trial::new(mode, "network");
        trial.command.envs(ports.map(|(name, address)| (name, address.unwrap().port().to_string())));
        trial.check(&[]);
        assert!(reader.join().unwrap() == "0123456".repeat(200 * 7000), "{mode}");
    }
}

#[test]
fn each_ending_has_its_status_and_its_message() {
    let deadlock = "bend: deadlock: every computation waits on a channel\n";
    let endings = [
        ("die", 3, "died\n"),
        ("die 0", 0, "died\n"),
        ("die 256", 1, "died\n"),
        ("exit", 7, ""),
        ("exit 512", 1, ""),
        ("try", 2, "No such file or directory\n"),
        ("join", 1, "IO.join: the channel was closed\n"),
        ("receiver", 1, deadlock),
        ("sender", 1, deadlock),
    ];
    let unsupported = [("window", "Window.open"), ("audio", "Audio.open"), ("foreign", "Dice.roll")];
    for mode in MODES {
        let end = |ending: &str, status| {
            let mut trial = Trial::new(mode, "endings");
            trial.command.env("ENDING", ending);
            let finished = trial.finish();
            assert_eq!((finished.status, &*finished.stdout), (Some(status), "before\n"), "{ending}: {finished:?}");
            finished.stderr
        };
        for (ending, status, message) in endings {
            assert_eq!(end(ending, status), message);
        }
        for (ending, effect) in unsupported {
            let message = end(ending, 1);
            assert!(message.contains(&format!("effect `{effect}` is not supported")), "{message}");
        }
    }
}

#[test]
fn output_is_flushed_before_an_error_is_written() {
    let mut trial = Trial::new(MODES[0], "endings");
    let both = File::create(trial.path("stdout")).unwrap();
    trial.command.env("ENDING", "streams").stdout(both.try_clone().unwrap()).stderr(both);
    assert_eq!(trial.finish().success(), "before\nerror\nafter\n");
}

#[test]
fn a_closed_pipe_is_a_fail_stop() {
    for ending in ["chatter", "exit"] {
        let mut trial = Trial::new(MODES[0], "endings");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        trial.command.env("ENDING", ending).stdout(writer);
        let finished = trial.finish();
        assert_eq!((finished.status, &*finished.stderr), (Some(1), "bend: a short write on a standard stream\n"));
    }
}

#[test]
fn a_closed_standard_output_is_a_fail_stop() {
    let value = scratch("closed_value.bend", "import Base\ndef main() -> U32: 1\n");
    let action = scratch("closed_action.bend", "import Base\ndef main() -> IO(Unit): IO.print(\"lost\")\n");
    for (words, program) in [("run-rs", &value), ("run-rs", &action), ("check", &value)] {
        let mut shell = Command::new("sh");
        let finished = Finished::of(
            shell.args(["-c", "exec \"$@\" >&-", "sh"]).arg(bend("").get_program()).arg(words).arg(program),
        );
        assert_eq!((finished.status, &*finished.stderr), (Some(1), "bend: a short write on a standard stream\n"));
    }
}

#[test]
fn a_request_with_the_wrong_fields_is_an_error() {
    let requests = [
        ("IO.print", "1:u32, k"),
        ("IO.print", "Nil:enum, k"),
        ("IO.print", "k"),
        ("IO.print", "k, 1:u32"),
        ("IO.sleep", "1:nat, k"),
        ("IO.sleep", "1:u32, 1:u32, k"),
        ("IO.spawn", "1:u32, k"),
        ("File.close", "1:u32, k"),
        ("File.write_bytes", "1:nat, 7:u32, k"),
    ];
    for (effect, fields) in requests {
        let count = fields.split(',').count();
        let book = format!(
            "main main finish finish constructor {effect} {count}
            def main() -> any {{ action: any = closure action() return(action) }}
            def action(k: any) -> any {{ request: any = make {effect}({fields}) return(request) }}
            def finish(x: any) -> any {{ end: any = make Emit(x) return(end) }}"
        );
        let finished = run("run-net", scratch("wrong_request.net", &book));
        assert!(finished.status == Some(1) && finished.stderr.contains("wrong type"), "{book}\n{finished:?}");
    }
}
