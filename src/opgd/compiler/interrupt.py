"""Let Ctrl-C end compiled code, in which Python's signal handlers cannot run."""

import contextlib
import ctypes
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import llvmlite.binding
from llvmlite import ir as llvm
from numba import types
from numba.extending import intrinsic

T = TypeVar("T")
SYMBOL = "opgd_interrupted"  # cached code finds the flag by name, as its address changes
_flag = ctypes.c_int8(0)
llvmlite.binding.add_symbol(SYMBOL, ctypes.addressof(_flag))


@intrinsic
def may_continue(typing_context: Any) -> Any:
    """Every loop of a game that may be long asks this in each round."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte, module = llvm.IntType(8), builder.module
        flag = module.globals.get(SYMBOL) or llvm.GlobalVariable(module, byte, SYMBOL)
        return builder.icmp_signed("==", builder.load_atomic(flag, "monotonic", 1), byte(0))

    return types.boolean(), generate


@contextlib.contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads for compiled code. If the caller is interrupted while it waits, so are they."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    except BaseException as error:
        _flag.value = not isinstance(error, Exception)
        raise
    finally:
        pool.shutdown()
        _flag.value = 0


def interruptible(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, where the function runs compiled code."""
    with threads(1) as pool:
        return pool.submit(function, *arguments).result()


@contextlib.contextmanager
def listening() -> Iterator[None]:
    """Let Ctrl-C end compiled code that the main thread calls itself, with no thread for each call.

    Python writes a signal's number to a socket at once, and a listener then sets the flag.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ear, mouth = socket.socketpair()
    mouth.setblocking(False)

    def listen() -> None:
        while numbers := ear.recv(64):
            _flag.value |= signal.SIGINT in numbers

    previous, listener = signal.set_wakeup_fd(mouth.fileno()), threading.Thread(target=listen)
    listener.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        mouth.close()
        listener.join()
        ear.close()
        _flag.value = 0
