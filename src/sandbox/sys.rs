//! Safe wrappers for the system calls that the standard library lacks.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::time::Duration;

use libc::{c_int, c_long, pid_t};

pub fn check<T: Into<i64> + Copy>(result: T) -> io::Result<T> {
    if result.into() < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

/// # Safety
/// `result` must come straight from a call that returns a new descriptor or -1.
pub unsafe fn own(result: c_int) -> io::Result<File> {
    // SAFETY: the caller vouches that nothing else owns the descriptor.
    check(result).map(|descriptor| unsafe { File::from_raw_fd(descriptor) })
}

pub fn catch_interrupts() {
    extern "C" fn on_signal(_: c_int) {
        crate::interrupt::request();
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: all-zero is a valid sigaction, and the handler only stores to an atomic.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // nohup has asked for this one to be ignored.
            if signal != libc::SIGHUP || action.sa_sigaction != libc::SIG_IGN {
                action = zeroed();
                action.sa_sigaction = on_signal as *const () as usize;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
    // SAFETY: ignoring a signal has no preconditions. A file-size limit then fails a write instead of killing us.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// For commands that only print, so that `retake … | head` is no error.
pub fn end_quietly_on_closed_pipe() {
    // SAFETY: restoring a signal's default action has no preconditions.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// Makes a program's orphans our children, so that we can wait until the last is gone.
pub fn adopt_orphans() {
    // SAFETY: both calls take only integers. An inherited SIG_IGN would have the kernel reap for us.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
    }
}

pub fn allows_programs(folder: &Path) -> bool {
    let Ok(path) = CString::new(folder.as_os_str().as_encoded_bytes()) else {
        return false;
    };
    // SAFETY: all-zero is a valid statvfs, and both pointers outlive the call.
    unsafe {
        let mut info: libc::statvfs = zeroed();
        libc::statvfs(path.as_ptr(), &mut info) != 0 || info.f_flag & libc::ST_NOEXEC == 0
    }
}

/// Stops root from being offered its powers again at exec, which would also turn address
/// randomisation back on. False if this thread is root and that failed.
pub fn renounce_root() -> bool {
    const NO_ROOT_FOR_GOOD: libc::c_ulong = 0b11;
    // SAFETY: both calls take only integers.
    unsafe {
        libc::geteuid() != 0 || libc::prctl(libc::PR_SET_SECUREBITS, NO_ROOT_FOR_GOOD, 0, 0, 0) == 0
    }
}

pub fn landlock_version() -> u32 {
    const ASK_VERSION: c_long = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_VERSION,
        )
    }
    .max(0) as u32
}

pub fn has_close_range() -> bool {
    // SAFETY: the range holds no descriptor.
    unsafe { libc::syscall(libc::SYS_close_range, u32::MAX, u32::MAX, 0) == 0 }
}

/// Whether seccomp, its listener and fixed addresses work. All three stick to the thread that tries them.
pub fn probe_on_spare_thread() -> (bool, bool, bool) {
    let probe = || {
        let mut allow_all = [libc::sock_filter {
            code: 0x06,
            jt: 0,
            jf: 0,
            k: libc::SECCOMP_RET_ALLOW,
        }];
        let program = libc::sock_fprog {
            len: 1,
            filter: allow_all.as_mut_ptr(),
        };
        // SAFETY: `program` outlives the calls, and the listener is a new descriptor that `own` closes.
        unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            let install = |flags: libc::c_ulong| {
                libc::syscall(
                    libc::SYS_seccomp,
                    libc::SECCOMP_SET_MODE_FILTER,
                    flags,
                    &program,
                )
            };
            let listener = own(install(libc::SECCOMP_FILTER_FLAG_NEW_LISTENER) as c_int).is_ok();
            let fixed_addresses =
                libc::personality(libc::ADDR_NO_RANDOMIZE as _) >= 0 && renounce_root();
            (listener || install(0) == 0, listener, fixed_addresses)
        }
    };
    std::thread::spawn(probe).join().unwrap_or_default()
}

/// Our end, which never blocks, and the program's.
pub fn output_pipe() -> io::Result<(File, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    // SAFETY: the descriptor is open, and the call takes only integers.
    check(unsafe { libc::fcntl(reader.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) })?;
    Ok((OwnedFd::from(reader).into(), writer.into()))
}

/// A read-only file in memory, so that a program may seek in its input as with `< case.in`.
pub fn input_file(bytes: &[u8]) -> io::Result<OwnedFd> {
    // SAFETY: the name is a C string, and the result is a new descriptor.
    let file = unsafe {
        own(libc::memfd_create(
            c"input".as_ptr(),
            libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING,
        ))
    }?;
    std::os::unix::fs::FileExt::write_all_at(&file, bytes, 0)?;
    let seals = libc::F_SEAL_WRITE | libc::F_SEAL_GROW | libc::F_SEAL_SHRINK;
    // SAFETY: the descriptor is open, and the call takes only integers.
    check(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, seals) })?;
    Ok(file.into())
}

/// The events on each descriptor, once there are any or time is up. Negative descriptors are passed over.
pub fn poll<const N: usize>(descriptors: [RawFd; N], timeout: Duration) -> io::Result<[i16; N]> {
    let mut polled = descriptors.map(|fd| libc::pollfd {
        fd,
        events: libc::POLLIN,
        revents: 0,
    });
    let timeout = libc::timespec {
        tv_sec: timeout.as_secs() as _,
        tv_nsec: timeout.subsec_nanos().into(),
    };
    // SAFETY: `polled` has N entries, and both it and `timeout` outlive the call.
    match check(unsafe { libc::ppoll(polled.as_mut_ptr(), N as _, &timeout, std::ptr::null()) }) {
        Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(error),
        _ => Ok(polled.map(|entry| entry.revents)),
    }
}

/// A system call that a program is held in until we let it go on.
#[derive(Clone, Copy)]
pub struct Trap {
    id: u64,
    pub thread: pid_t,
    pub call: c_long,
    pub first_argument: u64,
}

pub struct Listener(OwnedFd);

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        const SET_FLAGS: libc::Ioctl = 0x4008_2104;
        const WAKE_ON_SAME_CORE: u64 = 1;
        // SAFETY: this request takes an integer. Kernels before 6.6 refuse it, which only costs speed.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), SET_FLAGS, WAKE_ON_SAME_CORE) };
        Self(descriptor)
    }

    pub fn descriptor(&self) -> RawFd {
        self.0.as_raw_fd()
    }

    /// `None` if the program died or was signalled in the meantime.
    pub fn receive(&self) -> Option<Trap> {
        // SAFETY: the kernel wants a zeroed seccomp_notif, and fills it in.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = zeroed();
            check(libc::ioctl(
                self.descriptor(),
                libc::SECCOMP_IOCTL_NOTIF_RECV,
                &mut notice,
            ))
            .ok()?;
            notice
        };
        Some(Trap {
            id: notice.id,
            thread: notice.pid as _,
            call: notice.data.nr.into(),
            first_argument: notice.data.args[0],
        })
    }

    pub fn resume(&self, trap: Trap) {
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let answer = libc::seccomp_notif_resp {
            id: trap.id,
            val: 0,
            error: 0,
            flags,
        };
        // SAFETY: `answer` outlives the call. It fails only if the program is no longer held.
        while check(unsafe {
            libc::ioctl(self.descriptor(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer)
        })
        .is_err_and(|error| error.kind() == io::ErrorKind::Interrupted)
        {}
    }
}

pub struct Reaped {
    pub status: c_int,
    pub cpu: Duration,
    pub peak_memory: u64,
}

/// Kills a process group and waits for all of it. `leader` must be an unreaped child of ours.
pub fn kill_and_reap(leader: pid_t) -> Reaped {
    let mut reaped = Reaped {
        status: 0,
        cpu: Duration::ZERO,
        peak_memory: 0,
    };
    // SAFETY: an unreaped child keeps its id, so the signal cannot reach a stranger.
    unsafe { libc::kill(-leader, libc::SIGKILL) };
    loop {
        let mut status = 0;
        // SAFETY: all-zero is a valid rusage, and both pointers outlive the call.
        let (result, usage) = unsafe {
            let mut usage: libc::rusage = zeroed();
            (
                check(libc::wait4(-leader, &mut status, libc::__WALL, &mut usage)),
                usage,
            )
        };
        match result {
            Ok(pid) if pid == leader => {
                let time = |time: libc::timeval| {
                    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
                };
                let cpu = time(usage.ru_utime) + time(usage.ru_stime);
                reaped = Reaped {
                    status,
                    cpu,
                    peak_memory: usage.ru_maxrss as u64 * 1024,
                };
            }
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return reaped,
            _ => {}
        }
    }
}

pub fn own_peak_memory() -> u64 {
    // SAFETY: all-zero is a valid rusage, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64 * 1024
    }
}

pub fn group_of(pid: pid_t) -> pid_t {
    // SAFETY: the call takes only an integer.
    unsafe { libc::getpgid(pid) }
}

/// The size of a memory page in bytes, and the number of clock ticks in a second.
pub fn proc_units() -> (u64, u64) {
    // SAFETY: the calls take only integers.
    unsafe {
        (
            libc::sysconf(libc::_SC_PAGESIZE) as u64,
            libc::sysconf(libc::_SC_CLK_TCK) as u64,
        )
    }
}
