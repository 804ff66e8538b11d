//! The seccomp filter: which system calls a program may make. Anything unlisted fails with EPERM.
//!
//! It closes what Landlock leaves open: sockets, signals to others, file metadata, and leaving the
//! process group. No crate emits the user-notification action, so the BPF is assembled here.

use libc::{c_long, sock_filter};

use super::protections::Protections;
use super::sys::{Listener, Trap};

/// From this version on, Landlock keeps a program's signals among its own processes.
const LANDLOCK_SCOPES_SIGNALS: u32 = 6;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// Stand for the program's process id and its negation, which only the child knows.
pub const OWN_PID: u32 = 0x7fff_fff1;
pub const OWN_GROUP: u32 = 0x7fff_fff2;

const LOAD: u16 = 0x20;
const AND: u16 = 0x54;
const JUMP: u16 = 0x05;
const IF_EQUAL: u16 = 0x15;
const IF_AT_LEAST: u16 = 0x35;
const RETURN: u16 = 0x06;

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const DENY: u32 = fail_with(libc::EPERM);

const fn fail_with(error: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | error as u32
}

macro_rules! calls {
    ($($name:ident)*) => { &[$(libc::$name),*] };
}

/// make sets its ids before each command. Without capabilities, they can only stay what they are.
const HARMLESS: &[c_long] = calls! {
    SYS_write SYS_writev SYS_pread64 SYS_pwrite64 SYS_preadv SYS_pwritev SYS_lseek SYS_close SYS_close_range
    SYS_fstat SYS_newfstatat SYS_statx SYS_statfs SYS_fstatfs SYS_faccessat SYS_faccessat2 SYS_readlinkat
    SYS_getdents64 SYS_getcwd SYS_chdir SYS_fchdir SYS_mkdirat SYS_unlinkat SYS_renameat2 SYS_symlinkat SYS_linkat
    SYS_mknodat SYS_ftruncate SYS_fsync SYS_fdatasync SYS_flock SYS_umask SYS_dup SYS_dup3 SYS_pipe2
    SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_brk SYS_msync SYS_mincore SYS_membarrier
    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigsuspend SYS_rt_sigtimedwait SYS_rt_sigpending
    SYS_sigaltstack SYS_restart_syscall SYS_getitimer SYS_setitimer SYS_timer_create SYS_timer_settime SYS_timer_delete
    SYS_futex SYS_set_robust_list SYS_set_tid_address SYS_rseq SYS_sched_yield SYS_sched_getaffinity SYS_getcpu
    SYS_sched_get_priority_min SYS_sched_get_priority_max SYS_timer_gettime SYS_timerfd_gettime
    SYS_sched_getparam SYS_sched_getscheduler SYS_getpriority SYS_nanosleep SYS_clock_nanosleep SYS_clock_gettime
    SYS_clock_getres SYS_gettimeofday SYS_times SYS_getrusage SYS_sysinfo SYS_uname SYS_getrandom
    SYS_getpid SYS_getppid SYS_gettid SYS_getuid SYS_geteuid SYS_getgid SYS_getegid SYS_getgroups SYS_getresuid
    SYS_getresgid SYS_getpgid SYS_getsid SYS_capget SYS_setresuid SYS_setresgid SYS_execve SYS_exit SYS_exit_group SYS_wait4 SYS_waitid
    SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait SYS_eventfd2 SYS_timerfd_create
    SYS_timerfd_settime SYS_sendto SYS_recvfrom SYS_recvmsg SYS_shutdown SYS_getsockname SYS_getsockopt
};

#[cfg(target_arch = "x86_64")]
const HARMLESS_LEGACY: &[c_long] = calls! {
    SYS_stat SYS_lstat SYS_access SYS_readlink SYS_getdents SYS_mkdir SYS_rmdir SYS_unlink SYS_rename SYS_renameat
    SYS_symlink SYS_link SYS_mknod SYS_creat SYS_dup2 SYS_pipe SYS_poll SYS_select SYS_epoll_create SYS_epoll_wait
    SYS_pause SYS_alarm SYS_time SYS_getpgrp SYS_getrlimit SYS_arch_prctl SYS_fadvise64
};
/// `renameat`, which glibc's `rename` uses, `getrlimit` and `fadvise64`. The libc crate has no names for them.
#[cfg(target_arch = "aarch64")]
const HARMLESS_LEGACY: &[c_long] = &[38, 163, 223];

const ATTRIBUTES: &[c_long] = calls! {
    SYS_listxattr SYS_llistxattr SYS_flistxattr SYS_getxattr SYS_lgetxattr SYS_fgetxattr
};

#[derive(Clone, Copy, PartialEq)]
enum FilterRule {
    Always(u32),
    /// `matched` if the masked argument is one of `values`, and `otherwise` if not.
    ByArgument {
        index: u32,
        mask: u32,
        values: &'static [u32],
        matched: u32,
        otherwise: u32,
    },
    /// `prctl`, for naming threads and for dying with retake.
    Prctl,
}

const fn only(index: u32, values: &'static [u32], otherwise: u32) -> FilterRule {
    FilterRule::ByArgument {
        index,
        mask: !0,
        values,
        matched: ALLOW,
        otherwise,
    }
}

const fn except(index: u32, mask: u32, values: &'static [u32]) -> FilterRule {
    FilterRule::ByArgument {
        index,
        mask,
        values,
        matched: DENY,
        otherwise: ALLOW,
    }
}

/// Before ABI 3, Landlock lets an open that does not ask to write truncate. Access mode 3 is one.
const fn open_without_truncating(index: u32) -> FilterRule {
    const BOTH: u32 = (libc::O_TRUNC | libc::O_ACCMODE) as u32;
    except(index, BOTH, &[libc::O_TRUNC as u32, BOTH])
}

fn rules(
    on_read: u32,
    on_clone: u32,
    on_signal_to_other: u32,
    is_server: bool,
) -> Vec<(c_long, FilterRule)> {
    const NAMESPACES_OR_UNTRACED: u32 = 0x7e02_0000 | libc::CLONE_UNTRACED as u32;
    // A server's forks are our children. They share its filter, so we see to their clones and signals.
    let (new_parent, own_group): (_, &[u32]) = if is_server {
        (0, &[])
    } else {
        (libc::CLONE_PARENT as u32, &[OWN_PID, OWN_GROUP, 0])
    };
    let own_process = own_group.get(..1).unwrap_or_default();
    const SET_SIGNAL_OWNER: &[u32] = &[
        libc::F_SETOWN as u32,
        15,
        libc::F_SETLEASE as u32,
        libc::F_NOTIFY as u32,
    ];
    // TCGETS to TCSETSF, TCFLSH, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX, then TCGETS2 to TCSETSF2.
    const TERMINAL_REQUESTS: &[u32] = &[
        0x5401,
        0x5402,
        0x5403,
        0x5404,
        0x540b,
        0x5413,
        0x541b,
        0x5421,
        0x5450,
        0x5451,
        0x802c_542a,
        0x402c_542b,
        0x402c_542c,
        0x402c_542d,
    ];

    // Linkers mark their output executable; pretending spares them an error.
    let pretend = FilterRule::Always(fail_with(0));
    // ENOSYS makes the C library fall back to a call that a filter can inspect.
    let absent = FilterRule::Always(fail_with(libc::ENOSYS));
    let mut rules = vec![
        (libc::SYS_read, FilterRule::Always(on_read)),
        (libc::SYS_readv, FilterRule::Always(on_read)),
        (libc::SYS_openat, open_without_truncating(2)),
        (
            libc::SYS_clone,
            FilterRule::ByArgument {
                index: 0,
                mask: NAMESPACES_OR_UNTRACED | new_parent,
                values: &[0],
                matched: on_clone,
                otherwise: DENY,
            },
        ),
        (libc::SYS_clone3, absent),
        (libc::SYS_openat2, absent),
        (libc::SYS_copy_file_range, absent),
        (libc::SYS_sendfile, absent),
        (libc::SYS_fchown, pretend),
        // It could reserve disk space past the limit on file size.
        (
            libc::SYS_fallocate,
            FilterRule::Always(fail_with(libc::EOPNOTSUPP)),
        ),
        (libc::SYS_fchmod, pretend),
        (libc::SYS_fchmodat, pretend),
        (libc::SYS_kill, only(0, own_group, on_signal_to_other)),
        (libc::SYS_tgkill, only(0, own_process, on_signal_to_other)),
        (libc::SYS_prlimit64, only(0, &[0], DENY)),
        (libc::SYS_prctl, FilterRule::Prctl),
        (
            libc::SYS_ioctl,
            only(1, TERMINAL_REQUESTS, fail_with(libc::ENOTTY)),
        ),
        (libc::SYS_fcntl, except(1, !0, SET_SIGNAL_OWNER)),
        // Java's file classes need a pair. A stream pair, unlike a datagram pair, reaches only itself.
        (
            libc::SYS_socketpair,
            FilterRule::ByArgument {
                index: 1,
                mask: 0xf,
                values: &[libc::SOCK_STREAM as u32],
                matched: ALLOW,
                otherwise: DENY,
            },
        ),
    ];
    // Copying a file copies its extended attributes, unless the disk seems to have none.
    rules.extend(
        ATTRIBUTES
            .iter()
            .map(|&call| (call, FilterRule::Always(fail_with(libc::EOPNOTSUPP)))),
    );
    #[cfg(target_arch = "x86_64")]
    rules.extend([
        (libc::SYS_open, open_without_truncating(1)),
        (libc::SYS_fork, FilterRule::Always(on_clone)),
        (libc::SYS_vfork, FilterRule::Always(on_clone)),
        (libc::SYS_chmod, pretend),
    ]);
    rules.extend(
        HARMLESS
            .iter()
            .chain(HARMLESS_LEGACY)
            .map(|&call| (call, FilterRule::Always(ALLOW))),
    );
    rules
}

pub fn is_read(call: c_long) -> bool {
    call == libc::SYS_read || call == libc::SYS_readv
}

pub fn is_signal(call: c_long) -> bool {
    call == libc::SYS_kill || call == libc::SYS_tgkill
}

/// Answers a process that is between runs, or a tool, where nothing is counted.
pub fn allow_unless_signal(listener: &Listener, trap: Trap) {
    if is_signal(trap.call) {
        listener.refuse(trap)
    } else {
        listener.resume(trap)
    }
}

fn instruction(code: u16, k: u32) -> sock_filter {
    sock_filter {
        code,
        jt: 0,
        jf: 0,
        k,
    }
}

pub fn build(protections: Protections, trap_reads: bool, is_server: bool) -> Vec<sock_filter> {
    let trap_or = |otherwise| {
        if protections.listener {
            libc::SECCOMP_RET_USER_NOTIF
        } else {
            otherwise
        }
    };
    let on_read = if trap_reads { trap_or(ALLOW) } else { ALLOW };
    // A program may signal its own children, where something can tell them from strangers.
    let on_signal_to_other = if protections.landlock >= LANDLOCK_SCOPES_SIGNALS && !is_server {
        ALLOW
    } else {
        trap_or(DENY)
    };
    let rules = rules(on_read, trap_or(ALLOW), on_signal_to_other, is_server);
    let highest = rules.iter().map(|&(call, _)| call).max().unwrap_or(0);
    // Calls newer than the list look absent, as on an older kernel.
    let mut by_call = vec![FilterRule::Always(DENY); highest as usize + 1];
    by_call.push(FilterRule::Always(fail_with(libc::ENOSYS)));
    for (call, rule) in rules {
        by_call[call as usize] = rule;
    }
    let mut ranges: Vec<(u32, FilterRule)> = (0..).zip(by_call).collect();
    ranges.dedup_by_key(|&mut (_, rule)| rule);
    let mut program = vec![
        instruction(LOAD, 4),
        sock_filter {
            code: IF_EQUAL,
            jt: 1,
            jf: 0,
            k: ARCHITECTURE,
        },
        instruction(RETURN, libc::SECCOMP_RET_KILL_PROCESS),
        instruction(LOAD, 0),
    ];
    program.extend(search(&ranges));
    program
}

/// A binary search, since the kernel runs the filter on every call number as it installs it.
fn search(ranges: &[(u32, FilterRule)]) -> Vec<sock_filter> {
    if let [(_, rule)] = ranges {
        return decide(*rule);
    }
    let (low, high) = ranges.split_at(ranges.len() / 2);
    let (below, first_high) = (search(low), high[0].0);
    let branch = match u8::try_from(below.len()) {
        Ok(jt) => vec![sock_filter {
            code: IF_AT_LEAST,
            jt,
            jf: 0,
            k: first_high,
        }],
        Err(_) => {
            vec![
                sock_filter {
                    code: IF_AT_LEAST,
                    jt: 0,
                    jf: 1,
                    k: first_high,
                },
                instruction(JUMP, below.len() as u32),
            ]
        }
    };
    [branch, below, search(high)].concat()
}

fn decide(rule: FilterRule) -> Vec<sock_filter> {
    match rule {
        FilterRule::Always(action) => vec![instruction(RETURN, action)],
        FilterRule::Prctl => {
            const THREAD_NAMES: &[u32] = &[libc::PR_SET_NAME as u32, libc::PR_GET_NAME as u32];
            let on_death = decide(only(1, &[libc::SIGKILL as u32], fail_with(libc::EINVAL)));
            let test = sock_filter {
                code: IF_EQUAL,
                jt: 0,
                jf: on_death.len() as u8,
                k: libc::PR_SET_PDEATHSIG as u32,
            };
            [
                vec![instruction(LOAD, 16), test],
                on_death,
                decide(only(0, THREAD_NAMES, fail_with(libc::EINVAL))),
            ]
            .concat()
        }
        FilterRule::ByArgument {
            index,
            mask,
            values,
            matched,
            otherwise,
        } => {
            let mut program = vec![instruction(LOAD, 16 + 8 * index), instruction(AND, mask)];
            let to_match = (1..=values.len() as u8).rev();
            program.extend(values.iter().zip(to_match).map(|(&k, jt)| sock_filter {
                code: IF_EQUAL,
                jt,
                jf: 0,
                k,
            }));
            program.extend([instruction(RETURN, otherwise), instruction(RETURN, matched)]);
            program
        }
    }
}
