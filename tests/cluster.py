"""A real SLURM cluster of two nodes on the loopback address, from Debian's packages."""

import contextlib
import os
import secrets
import shlex
import shutil
import socket
import subprocess

from project import wait_for

SEARCHED = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
CLIENTS = (
    "sbatch",
    "srun",
    "squeue",
    "scancel",
    "sinfo",
    "scontrol",
    "sacct",
    "sacctmgr",
    "sshare",
)


def program(name):
    return shutil.which(name, path=SEARCHED)


def available():
    return os.geteuid() == 0 and all(map(program, ("munged", "slurmctld", "slurmd", "sbatch")))


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def _settings(folder):
    host, (control, *ports) = socket.gethostname().split(".")[0], _free_ports(3)
    # With NoInAddrAny the daemons listen where the host's name points, so it must be loopback.
    assert socket.gethostbyname(socket.gethostname()).startswith("127.")
    address = socket.gethostbyname(socket.gethostname())
    settings = {
        "ClusterName": "tests",
        "SlurmUser": "root",
        "SlurmctldHost": f"{host}({address})",
        "SlurmctldPort": control,
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthInfo": f"socket={folder}/munge",
        "StateSaveLocation": folder,
        "SlurmctldPidFile": folder / "control.pid",
        "SlurmdPidFile": folder / "%n.pid",
        "SlurmdSpoolDir": folder / "%n",
        "SlurmdParameters": "config_overrides",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/affinity",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "MailProg": program("true"),
        "MinJobAge": 3600,
        "KillWait": 2,
    }
    lines = [f"{key}={value}" for key, value in settings.items()]
    for number, port in enumerate(ports):
        size = "Sockets=1 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=8000"
        lines.append(
            f"NodeName=node{number} NodeHostname={host} NodeAddr={address} Port={port} {size}"
        )
    return "\n".join([*lines, "PartitionName=tests Nodes=ALL Default=YES State=UP", ""])


class Cluster:
    def __init__(self, folder):
        self.folder, conf = folder, folder / "slurm.conf"
        conf.write_text(_settings(folder))
        # The plugin clears SLURM_CONF before it calls srun, so each client gets it back here.
        (folder / "bin").mkdir()
        for name in filter(program, CLIENTS):
            line = shlex.join(["env", f"SLURM_CONF={conf}", program(name)])
            (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
            (folder / "bin" / name).chmod(0o755)
        self.env = {
            "SLURM_CONF": str(conf),
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        }

    def ask(self, client, *arguments):
        done = subprocess.run(
            [self.folder / "bin" / client, *arguments], capture_output=True, text=True
        )
        return done.stdout.split()

    @contextlib.contextmanager
    def _daemon(self, name, *arguments):
        with (self.folder / f"{name}.log").open("a") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(
                [program(name), *arguments], env=os.environ | self.env, **options
            )
        try:
            yield
        finally:
            process.terminate()
            process.wait(30)

    @contextlib.contextmanager
    def running(self):
        folder = self.folder
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(secrets.token_bytes(128))
        files = {"socket": "munge", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
        munge = [f"--{option}={folder / name}" for option, name in files.items()]
        with contextlib.ExitStack() as stack:
            stack.enter_context(
                self._daemon("munged", "--foreground", "--origin=127.0.0.1", *munge)
            )
            wait_for((folder / "munge").exists)
            stack.enter_context(self._daemon("slurmctld", "-D"))
            for node in ("node0", "node1"):
                stack.enter_context(self._daemon("slurmd", "-D", "-N", node))
            wait_for(lambda: self.ask("sinfo", "-hN", "-o", "%T") == ["idle", "idle"])
            try:
                yield self
            finally:
                self.ask("scancel", "--partition=tests")
                wait_for(lambda: not self.ask("squeue", "-h"))
