"""Frames that are in a trace because of how programs die, not because of this bug."""

import re
from functools import lru_cache

from bot.model.crash import Frame
from bot.report.crash.symbols import base_name, name_parts


def _any(*patterns: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile("|".join(patterns), flags)


# Everything printed above one of these ran after the fault.
HANDLER = _any(
    r"^<signal handler called>$|^_*(?:sigtramp|restore_rt|sigaction|kernel_rt_sigreturn)$|KiUserExceptionDispatch",
    r"^(?:__GI_)?_*(?:abort|assert_fail|assert_rtn|cxa_throw|cxa_rethrow)$|^(?:runtime\.(?:go|sig)?)?panic$",
    r"rust_begin_unwind$|core::panicking::panic_fmt$",
)
GIVING_UP = re.compile(r"(?:abort|throw|^panic|gopanic|panic_fmt|print_backtrace)$")  # a program calls these itself
ABORT = re.compile(r"^(?:__GI_)?_*(?:abort|assert_fail|assert_rtn)$")

PYTHON_LIBRARY = re.compile(
    r"^<frozen |(?:/lib(?:64)?/(?:python|pypy)[\d.]+t?|/Lib)/(?!(?:site|dist)-packages)|[Pp]ython\d+/lib/(?!site-)"
)

_SYSTEM_MODULE = _any(
    r"^lib(?:c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+(?:abi)?|unwind|objc|dyld|dispatch|[almt]san|ubsan|ffi|gomp|omp"
    r"|ucs|swiftCore)[-.]",
    r"^(?:libsystem_|libclang_rt|clang_rt|vgpreload|ld-linux|ld-musl|ld-\d|linux-vdso|dyld$|\[vdso)",
    r"^(?:ntdll|kernel32|kernelbase|ucrtbased?|vcruntime\w+|msvc[pr]\w+)\.dll$",
    flags=re.IGNORECASE,
)
_SYSTEM_FILE = _any(
    r"sysdeps/|(?:^|/)(?:nptl|csu|libio|stdio-common)/"
    r"|^\.{0,2}/?(?:stdlib|malloc|assert|signal|string|intl|debug|misc)/[\w.-]+\.c$|glibc",
    r"^(?:pthread_kill|raise|abort|libc[-_]\w+|vg_replace_\w+)\.[ch]$|^(?:str|mem)[\w-]+\.S$|string_fortified\.h",
    r"libsanitizer|compiler-rt/|sanitizer_common|libstdc\+\+|libgcc/|/include/c\+\+/|/c\+\+/v1/"
    r"|^/usr/include/(?!llvm)|/MSVC/|vctools/",
    r"^(?:stl_\w+|std_\w+|basic_string|unique_ptr|shared_ptr\w*|invoke|new_allocator|alloc_traits|char_traits"
    r"|hashtable\w*)\.(?:h|tcc)$",
    r"(?:^|/)library/(?:core|std|alloc|panic_\w+|backtrace)/|/src/lib(?:core|std|alloc)/|/lib/std/.*\.zig$",
    r"llvm/(?:ADT|Support)/|llvm/lib/Support/"
    r"|^(?:Casting|SmallVector|ArrayRef|DenseMap|PointerUnion|PointerIntPair|STL\w*Extras|ilist\w*|Optional"
    r"|StringRef)\.h$",
    r"mlir/(?:IR/(?:Value|ValueRange|Types|TypeRange|Attributes|Operation|OperationSupport|OpDefinition|UseDefLists"
    r"|Visitors|StorageUniquerSupport|Block|Region|Builders)\.h|Support/)$",
    r"/pybind11/|/nanobind/|/boost/|/absl/|/gtest/|/googletest/|/pyo3[-\w.]*/src/|/_pytest/|/pluggy/"
    r"|/c10/(?:util|macros)/",
    r"(?:^|/)(?:logging|backtrace|stack_?trace|traceback)\.(?:cc|cpp|h)$"
    r"|/(?:tvm/)?(?:ffi|runtime)/(?:container/\w+|object|any|cast|error|packed_func|function\w*)\.h$",
    r"(?:^|/)Include/(?:cpython/|internal/)?\w+\.h$|(?:^|/)obmalloc\.c$",  # CPython's accessors and allocator
    r"(?:^|/)_cgo_gotypes\.go$|/arrow/result\.(?:cc|h)$",
    r"^\./(?:essentials|boot|error|(?:abstract)?array|dict|tuple)\.jl$",
    r"^node:|^internal/[\w/]+\.js$|rustc_errors/|rustc_middle/src/(?:util/bug|ty/context/tls)\.rs",
)
_SYSTEM_FUNCTION = _any(
    r"^(?:std|(?:core|alloc)::[a-z_0-9]+|__gnu_cxx|__cxxabiv1|__sanitizer|__[almt]san|__ubsan|__rustc|backtrace|boost|absl|google(?!::protobuf::)"
    r"|testing|fuzzer|pybind11|nanobind|pyo3|hashbrown|dmlc)::",
    r"^_*pthread_|^_+(?:GI_|libc_|interceptor_|[almt]san_|ubsan_|sanitizer_|cxa_|gxx_|Unwind_|platform_|rust_|rdl_"
    r"|nl_load|dl_|IO_|chk_fail|fortify_fail|stack_chk|CxxThrow|scrt_|cgo_)",
    r"^(?:_*wrap_|__)?(?:(?:str|mem|wcs|wmem)(?:n?(?:len|cpy|cmp|cat|dup|casecmp)|r?chr|move|set|str|tol)|bcmp|bzero"
    r"|v?[fs]?n?printf|f?puts|fwrite|fread|fclose)(?:_(?:avx|sse|ssse|evex|erms|chk|internal|generic)\w*)?$",
    r"^_*(?:c?free|[mc]alloc|sysmalloc|realloc|malloc_\w+|int_(?:free|malloc|realloc)\w*|tcache_\w+|unlink_chunk|munmap_chunk"
    r"|posix_memalign|aligned_alloc|operator (?:new|delete)(?:\[\])?)$",
    r"^_*(?:raise|gsignal|kill|killpg|tgkill|abort|exit|run_exit_handlers|start|start_thread|thread_start|clone3?"
    r"|call_init|w?assert\w*|qsort\w*|msort\w*|clang_call_terminate|M_\w+|invoke\w*_impl|RaiseException"
    r"|BaseThreadInitThunk|RtlUserThreadStart)$",
    r"^(?:usize|isize|[iu](?:8|16|32|64|128)|str|bool|char|[A-Z])::\w+$",  # Rust's traits on built-in types
    r"^llvm::(?:sys::|CrashRecoveryContext|(?:dyn_)?cast|isa|unique_dyn_cast|Cast(?:Info|Is)|\w+Cast(?:Failed)?::"
    r"|simplify_type|function_ref|unique_function|detail::|adl_detail|install_\w+_handler)",
    r"^llvm::(?:Small\w+|(?:Mutable)?ArrayRef|Dense(?:Map|Set)\w*|String(?:Ref|Map\w*)|Pointer(?:Union|IntPair)\w*"
    r"|Optional|Expected|\w*ilist\w*|iplist\w*|iterator_\w+|TypeSwitch|SetVector|MapVector|BitVector|raw_\w+|Twine)::",
    r"^mlir::(?:detail::(?:walk|StorageUserBase|\w+Uniquer|Interface\w*)|StorageUniquer"
    r"|(?:Type|Attribute|Value)::(?:isa|cast|dyn_cast\w*)$)",
    r"^(?:c10::(?:Error|detail::torch|Enforce|ArrayRef|intrusive_ptr|SmallVector|optional)"
    r"|tvm::(?:runtime|ffi)::(?:detail|Backtrace|Downcast|Array|Optional|Object(?:Ref|Ptr)|Map|Any)|tvm::Downcast"
    r"|TVMFFI)",
    r"^(?:v8::(?:api_internal|Utils|base|internal::V8::Fatal)|V8_(?:Fatal|Dcheck)"
    r"|node::(?:Abort|Assert|On?FatalError|FatalError|OOMErrorHandler|DumpNative)|napi_fatal_error)",
    r"^(?:runtime(?:/debug)?|internal/[\w/]+|reflect|testing|sync(?:/atomic)?)\."
    r"|^(?:java|javax|jdk|sun|kotlin|scala)\.|^(?:org\.junit|com\.google\.common\.base)\.",
    r"\._C2?func_|^(?:crosscall2|x_cgo_\w+)$",
    r"^i?jl_(?:\w*error\w*|throw|rethrow)$|^_assertionFailure|^mlir::Operation::(?:~Operation|create|destroy|erase)$"
    r"|^mlir::RewriterBase::(?:erase|replace)Op$|^mlir::\w*OpBuilder::(?:create|insert)\w*$",
    r"^mlir::(?:\w*(?:Type|Value|Attr|Attribute|Range)|Operation|OpFoldResult|Block|Region)::(?:get|is|has)[A-Z]",
    r"::operator->$|^_?Py_(?:X?(?:INC|DEC)REF|X?NewRef|TYPE|IS_TYPE|SIZE|REFCNT|IsImmortal|Dealloc)$",
    r"^rustc_(?:errors::|interface::callbacks::|middle::(?:util::bug|ty::context::tls)|driver_impl::install_ice_hook)",
)
# The project's own ways to die or to check. These are matched against a name's last part, in snake case.
_HELPER = _any(
    r"^(?:\w+_)?(?:die|panic[fn]?|fatal(?:f|f_at|_error\w*)?|unreachable(?:_internal)?|bug(?:_fmt)?)$"
    r"|^(?:(?:fancy|do|log|real|v8|[a-z]{1,3})_)?(?:abort|terminate)$",
    r"^(?:\w+_)?(?:assert(?:ion)?|d?check|verify|require|ensure|expect|invariant|precondition|contract"
    r"|bounds)_(?:fail\w*|violat\w+|error|handler)$",
    r"^(?:assertf?|d?check|ensure|require|expect|invariant|must|fail|failf|unwrap|throw"
    r"|crash)(?:_(?:eq|equal|ne|not_equal|lt|le|gt|ge|true|false|that|op|impl|not_null|ok|with|msg|if|unless))?$"
    r"|^assert_",
    r"(?:sig(?:nal|segv|abrt)?|segv|seg_?fault|crash|fault|fatal|exception|terminate|panic|abort)_?(?:handler|hook"
    r"|action|callback)s?$",
    r"^(?:handle|on|catch|report|crash)_(?:fatal_|posix_)?(?:signal|sigsegv|segv|crash|panic|abort|bailout|assert\w*"
    r"|bad_alloc_error)$|^sig(?:die|(?:segv|bus|ill|abrt)$)",
    r"(?:print|dump|log|get|capture|current)_?(?:stack|back)_?trace$|^(?:internal_)?error$|^(?:throw|die_with)_\w+"
    r"|^(?:raise_last_ffi_error|reraise|check_status|pyarrow_internal_check_status)$",
    r"^(?:(?:checked|dyn|down|safe|unchecked|static|assert|dynamic)_?)?cast(?:_to|_or_null)?$"
    r"|^x(?:malloc|calloc|realloc|free|strdup)$|(?:^|_)atomic_(?:load|store|fetch|ref|add|sub|exchange|compare)",
    r"^(?:chk|(?:range|bounds)_check|check_(?:index|bounds|range|argument|state|not_null)(?:_\w)?)$",
    r"^diagnostic_(?:impl|report_diagnostic|action_after_output)$"
    r"|^(?:tree|rtl|gimple|tree_class|contains_struct)_check\w*$",
)
_SCRIPT_HELPER = re.compile(
    r"raise_last_ffi_error|reraise|assert_never|.*check_status|(?:\w+\.)?(?:assert(?:[A-Z]\w*)?|invariant)|(?:Object|Debug)\.fail"
)
_CHECKER = re.compile(r"[a-z](?:Check(?:er)?|Rule|Lint|Pass)(?:::|\)?\.)[Cc]heck$")  # checking is its whole job
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HELPER_CLASS = _any(
    r"(?:Log(?:Message|Fatal)\w*|ErrorReport|ErrorBuilder|Exception|StackTrace)::|Log(?:ger)?::~",
    r"\.(?:Preconditions|Assert(?:ions|s)?|Validate|Checks?|Verify)\.\w+$",
    r"(?:Vec|[Vv]ector|[Ss]pan|ArrayRef|(?:Small|Inlined?|Static|Fixed|Checked)Array|[Oo]ptional|_ptr|Ptr)::"
    r"(?:operator.*|get|size|data|begin|end|value|push_back|emplace_back|pop_back)$",
    r"::(?:at|operator\[\]|front|back)$|(?:Ref|Handle|Box|Result|Maybe|Expected|StatusOr|[Ii]terator)::"
    r"(?:operator\*|get|value\w*|Value\w*)$",
)
# Too loose for any frame, but enough for one that itself aborts, throws or panics.
_GIVES_UP = re.compile(
    r"(?:^|_)(?:abort|bail|bug|crash|die|err|error|fail(?:ed|ure)?|fatal|halt|oops|panic|raise|throw|trap"
    r"|unreachable|violat\w+|enforce|require|ensure|expect|must|give_up|invariant|assert(?:ion)?)f?(?:_|$)"
)
_SUPPORT = re.compile(r"(?i)support|utils?|diag|checks?|contracts?|errors?|asserts?|panic|fatal|log(?:ging)?")

# An interpreter or virtual machine is to blame only in its own repository.
_RUNTIMES = {
    "cpython": _any(
        r"^f:(?:_?Py[A-Z_]|py(?:main|run)_|cfunction_|method_vectorcall|slot_tp_|__Pyx_|type_call$|run_mod|run_eval"
        r"|builtin_exec|ffi_call)",
        r"^m:(?:lib)?[Pp]ython[\d.]*t?(?:\.so[\d.]*|\.dll|\.dylib|\.exe)?$",
        r"^p:(?:.*/(?:[Pp]ython|cpython)[-\w.]*/|[./]*)(?:Objects|Python|Include|Modules)/|^p:.*/include/python3",
        rf"^p:.*?(?:{PYTHON_LIBRARY.pattern.removeprefix('^')})",
    ),
    "node": _any(r"^f:(?:v8::|node::|Builtins_|uv_|napi_|Napi::)|^m:(?:lib)?node(?:\.exe|\.so[\d.]*)?$"),
    "go": _any(r"^p:.*(?:/go[\d.-]*|/golang|/libexec|/x64|/gotip)/src/(?!cmd/|[\w-]+\.\w+/).*\.go$"),
    "jdk": _any(r"^m:(?:libjvm\.|jvm\.dll)"),
}


RUNTIMES = tuple(_RUNTIMES)


@lru_cache(maxsize=4096)
def is_noise(frame: Frame) -> bool:
    function = frame.function or ""
    if frame.module and _SYSTEM_MODULE.search(base_name(frame.module)):
        return True
    if frame.file and _SYSTEM_FILE.search(frame.file.replace("\\", "/")):
        return True
    if not function:
        return False
    if _is_script(frame):
        is_generated = frame.file == "<string>" and function.startswith("__")  # a dataclass's method
        return is_generated or bool(_SCRIPT_HELPER.fullmatch(function))
    return bool(_SYSTEM_FUNCTION.search(function) or _HELPER_CLASS.search(function)) or is_helper(function)


def is_helper(function: str) -> bool:
    """Whether the name is that of a way to die or to check."""
    return bool(HANDLER.search(function) or (_HELPER.search(_snake_case(function)) and not _CHECKER.search(function)))


def may_give_up(frame: Frame) -> bool:
    """Whether its name, its scope or its file fits a project's own wrapper around `abort` or `throw`."""
    if not frame.function:
        return False
    homes = (*name_parts(frame.function)[-2:-1], base_name(frame.file or "").partition(".")[0])
    name = _snake_case(frame.function)
    return bool(_HELPER.search(name) or _GIVES_UP.search(name) or any(map(_SUPPORT.fullmatch, homes)))


def _snake_case(function: str) -> str:
    return _WORD_START.sub("_", name_parts(function)[-1]).lower().strip("_")


@lru_cache(maxsize=4096)
def runtime_of(frame: Frame) -> str | None:
    facts = (f"f:{frame.function}", f"m:{base_name(frame.module or '')}", "p:" + (frame.file or "").replace("\\", "/"))
    return next((name for name, pattern in _RUNTIMES.items() if any(map(pattern.match, facts))), None)


def _is_script(frame: Frame) -> bool:
    return language_of(frame) in ("python", "javascript")


def language_of(frame: Frame) -> str:
    """Frames of different languages can't be compared: a Python stack shares nothing with gdb's."""
    file = frame.file or ""
    if file.endswith((".py", ".pyx", ".pxi", ".pyi")) or file.startswith("<"):
        return "python"
    if file.endswith((".js", ".mjs", ".cjs", ".ts", ".tsx")) or file.startswith("node:"):
        return "javascript"
    return "jvm" if file.endswith((".java", ".kt", ".scala")) else "native"
