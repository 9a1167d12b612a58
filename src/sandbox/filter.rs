//! The system calls that a confined process may not make, and those that its supervisor judges.

use std::io;

use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

/// Later calls look absent, so that no new kernel opens a hole. So do all those of x86's x32 mode.
const NEWEST_KNOWN_CALL: u32 = 451;
const ACCESS_MODE: c_int = O_WRONLY | O_RDWR;
const SOCKET_TYPE_MASK: c_int = 0xf;
const F_SETOWN_EX: c_int = 15;
const FIOSETOWN: c_int = 0x8901;
const SIOCSPGRP: c_int = 0x8902;
const NAMESPACES: [c_int; 2] = [CLONE_NEWUSER, CLONE_NEWNS];

const RETURN: u16 = (BPF_RET | BPF_K) as u16;

/// A call, with the cases in which it is meant. With none, it is always meant.
type Calls = Vec<(c_long, Vec<SeccompRule>)>;

/// The filter of a process that keeps its user's id.
pub fn supervised() -> BpfProgram {
    let mut refused = refused();
    refused.extend(owners_rights());
    chained([common(refused, &[SYS_setsid]), vec![(SECCOMP_RET_USER_NOTIF, judged())]].concat())
}

/// The filter of a process whose user id is its own alone.
pub fn unsupervised() -> BpfProgram {
    chained(common(refused(), &[SYS_setsid, SYS_setpgid]))
}

/// Puts this thread under a filter, and returns what the kernel answers for these `flags`.
pub fn install(program: &BpfProgram, flags: c_ulong) -> io::Result<c_long> {
    let program = sock_fprog { len: program.len() as u16, filter: program.as_ptr() as *mut _ };
    // Kernels before 5.16 would otherwise slow the bot's own computing.
    let flags = flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the kernel only reads `program`, whose instructions have the layout that it expects.
    // seccompiler's own function takes no flags.
    match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program) } {
        -1 => Err(io::Error::last_os_error()),
        answer => Ok(answer),
    }
}

fn common(refused: Calls, ignored: &[c_long]) -> Vec<(u32, Calls)> {
    let error = |number: c_int| SECCOMP_RET_ERRNO | number as u32;
    // Each has an older twin that libraries fall back on, and whose arguments a filter can see.
    let absent = [SYS_clone3, SYS_openat2, SYS_io_uring_setup, SYS_pidfd_send_signal];
    vec![
        (error(ENOSYS), always(&absent)),
        // It could fill a disk between two looks. The C library then writes the bytes instead.
        (error(EOPNOTSUPP), always(&[SYS_fallocate])),
        // These seem to succeed, and all that a bot starts stays in its process group.
        (error(0), always(ignored)),
        (error(EPERM), refused),
    ]
}

fn refused() -> Calls {
    let other_processes = [
        SYS_ptrace,
        SYS_process_vm_readv,
        SYS_process_vm_writev,
        SYS_process_madvise,
        SYS_pidfd_getfd,
        SYS_kcmp,
        SYS_perf_event_open,
        SYS_migrate_pages,
        SYS_ioprio_set,
    ];
    // These outlast a game, and are common to all of a user's programs.
    let shared_objects = [
        [SYS_shmget, SYS_shmat, SYS_shmctl, SYS_mq_open, SYS_mq_unlink].as_slice(),
        &[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl],
        &[SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl],
        &[SYS_keyctl, SYS_add_key, SYS_request_key],
    ];
    let watching_files = [SYS_inotify_add_watch, SYS_fanotify_init];
    let kernel = [SYS_unshare, SYS_setns, SYS_bpf, SYS_userfaultfd, SYS_syslog];
    let mut calls = always(
        &[&other_processes[..], &shared_objects.concat(), &watching_files, &kernel].concat(),
    );
    let socket_type = |kind| masked(1, SOCKET_TYPE_MASK, kind);
    // A datagram could be sent to any address with no `connect`.
    let sockets = vec![differs(0, AF_UNIX), socket_type(SOCK_DGRAM), socket_type(SOCK_RAW)];
    calls.extend([
        (SYS_socket, sockets.clone()),
        (SYS_socketpair, sockets),
        (SYS_clone, NAMESPACES.map(|flag| masked(0, flag, flag)).into()),
        // A file's "owner" is sent signals, and a lease keeps other programs waiting.
        (SYS_fcntl, [F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY].map(|c| equals(1, c)).into()),
        (SYS_ioctl, [FIOSETOWN, SIOCSPGRP].map(|request| equals(1, request)).into()),
    ]);
    calls
}

/// What the owner of a file or process may do to it, Landlock or not.
fn owners_rights() -> Calls {
    let mut calls = always(&[
        SYS_truncate,
        SYS_fchown,
        SYS_fchownat,
        SYS_setxattr,
        SYS_lsetxattr,
        SYS_fsetxattr,
        SYS_removexattr,
        SYS_lremovexattr,
        SYS_fremovexattr,
    ]);
    // Before Linux 6.2, Landlock lets a file be emptied by opening it for anything but writing.
    let emptying = |flags| {
        [O_RDONLY, ACCESS_MODE]
            .map(|mode| masked(flags, ACCESS_MODE | O_TRUNC, mode | O_TRUNC))
            .into()
    };
    calls.push((SYS_openat, emptying(2)));
    calls.push((SYS_setpriority, vec![differs(0, PRIO_PROCESS as c_int), differs(1, 0)]));
    #[cfg(target_arch = "x86_64")]
    {
        calls.extend(always(&[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]));
        calls.push((SYS_open, emptying(1)));
    }
    calls
}

/// The calls that name a process in their first argument, where 0 is the caller.
pub const ON_A_PROCESS: [c_long; 9] = [
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
];

fn judged() -> Calls {
    let on_files = [SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_linkat, SYS_unlinkat];
    let mut calls =
        always(&[&on_files[..], &[SYS_connect, SYS_clone, SYS_kill, SYS_setpgid]].concat());
    calls.extend(ON_A_PROCESS.map(|call| (call, vec![differs(0, 0)])));
    calls.push((SYS_rt_sigaction, vec![equals(0, SIGCHLD)]));
    // The flags with which `/proc` is read, and those with which `shm_open` and `sem_open` write.
    let special = |flags| {
        let new = O_RDWR | O_EXCL;
        let reading = masked(flags, ACCESS_MODE | O_PATH, O_RDONLY);
        vec![reading, masked(flags, new, new), masked(flags, O_NOFOLLOW | O_PATH, O_NOFOLLOW)]
    };
    calls.push((SYS_openat, special(2)));
    #[cfg(target_arch = "x86_64")]
    {
        calls.extend(always(&[SYS_chmod, SYS_link, SYS_unlink, SYS_fork, SYS_vfork]));
        calls.push((SYS_open, special(1)));
    }
    calls
}

fn always(calls: &[c_long]) -> Calls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn equals(argument: u8, value: c_int) -> SeccompRule {
    rule(argument, SeccompCmpOp::Eq, value)
}

fn differs(argument: u8, value: c_int) -> SeccompRule {
    rule(argument, SeccompCmpOp::Ne, value)
}

fn masked(argument: u8, mask: c_int, value: c_int) -> SeccompRule {
    rule(argument, SeccompCmpOp::MaskedEq(mask as u64), value)
}

/// Compares the lower half of an argument, since the kernel ignores the rest of an `int`.
fn rule(argument: u8, comparison: SeccompCmpOp, value: c_int) -> SeccompRule {
    SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)
        .and_then(|condition| SeccompRule::new(vec![condition]))
        .expect("a call has six arguments")
}

/// One program in which the first group that has a call gives its result.
///
/// seccompiler makes a program with one result, and knows no supervisor, so its programs are joined
/// here. They end a process that makes a call in another processor's way.
fn chained(groups: Vec<(u32, Calls)>) -> BpfProgram {
    let step = |code: u32, k: u32| sock_filter { code: code as u16, jt: 0, jf: 0, k };
    let give = |result| step(BPF_RET | BPF_K, result);
    let mut program = vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0),
        sock_filter { jf: 1, ..step(BPF_JMP | BPF_JGT | BPF_K, NEWEST_KNOWN_CALL) },
        give(SECCOMP_RET_ERRNO | ENOSYS as u32),
    ];
    let processor = std::env::consts::ARCH.try_into().expect("this module is built for two");
    for (result, calls) in groups {
        let (pass, found) = (SeccompAction::Allow, SeccompAction::Trap);
        let part = SeccompFilter::new(calls.into_iter().collect(), pass, found, processor)
            .and_then(BpfProgram::try_from)
            .expect("the groups are small");
        let last = part.len() - 1;
        program.extend(part.into_iter().enumerate().map(|(at, old)| match (old.code, old.k) {
            (RETURN, SECCOMP_RET_ALLOW) => step(BPF_JMP | BPF_JA, (last - at) as u32),
            (RETURN, SECCOMP_RET_TRAP) => give(result),
            _ => old,
        }));
    }
    program.push(give(SECCOMP_RET_ALLOW));
    program
}
