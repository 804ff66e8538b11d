/* Python at the moment when it opens the script. Forks and new processes both come through here. */
#include "pin.h"
#include <fcntl.h>
#include <sys/stat.h>

#define FROM_PYTHON extern __attribute__((weak))
FROM_PYTHON int PyGILState_Ensure(void);
FROM_PYTHON void PyGILState_Release(int);
FROM_PYTHON int PyRun_SimpleStringFlags(const char *, void *);
FROM_PYTHON void *PyImport_AddModule(const char *);
FROM_PYTHON void *PyModule_GetDict(void *);
FROM_PYTHON int PyObject_GC_IsTracked(void *);
FROM_PYTHON void PyObject_GC_UnTrack(void *);
FROM_PYTHON void PyObject_GC_Track(void *);
FROM_PYTHON void _Py_DecRefShared(void *);
FROM_PYTHON void *PyImport_GetModuleDict(void);
FROM_PYTHON void *PyDict_GetItemString(void *, const char *);
FROM_PYTHON void *PyObject_CallMethod(void *, const char *, const char *, ...);

FROM_PYTHON void *PyRun_StringFlags(const char *, int, void *, void *, void *);
FROM_PYTHON void *PyEval_EvalCode(void *, void *, void *);
FROM_PYTHON void *PyDict_New(void);
FROM_PYTHON void PyErr_Clear(void);
FROM_PYTHON void PyErr_Fetch(void **, void **, void **);
FROM_PYTHON void PyErr_Restore(void *, void *, void *);
FROM_PYTHON void PyErr_Print(void);
FROM_PYTHON void *PySys_GetObject(const char *);
FROM_PYTHON int PyObject_IsTrue(void *);
FROM_PYTHON void Py_Exit(int);

#define PY_FILE_INPUT 257
/* Keep in step with OPEN_FILES in sandbox/launch.rs. */
#define OPEN_FILES 128

/* Compiles the script, and sets up __main__ as Python would to run it. */
static const char COMPILE[] =
    "import sys\n"
    "path = sys.argv[0]\n"
    "with open(path, 'rb') as file:\n"
    "    source = file.read()\n"
    "code = compile(source, path, 'exec', dont_inherit=True)\n"
    "loader = sys.modules['_frozen_importlib_external'].SourceFileLoader('__main__', path)\n"
    "vars(sys.modules['__main__']).update(__file__=path, __cached__=None, __loader__=loader)\n"
    "from atexit import _ncallbacks\n"
    "def is_finished(of_installation=_ncallbacks()):\n"
    "    threading = sys.modules.get('threading')\n"
    "    return _ncallbacks() == of_installation and not (threading and threading.active_count() > 1)\n";

/* The 624 words that the random module is seeded with. */
#define DRAWS_OF_A_SEED 312

/* Some installations import it as they start. */
static void *random_module, *numpy_random;
/* NULL leaves the script to Python itself. */
static void *script_code, *names;

static void compile_script(void) {
    names = PyDict_New();
    if (PyRun_StringFlags(COMPILE, PY_FILE_INPUT, names, names, NULL)) script_code = PyDict_GetItemString(names, "code");
    PyErr_Clear();
}

/* Walking all that Python has made so far would be most of a short run, so the collector is spared it. */
static void freeze(void) {
    /* Only in CPython 3.9 or later, and not in its free-threaded build, can one object be thawed. */
    if (!PyObject_GC_IsTracked || _Py_DecRefShared) return;
    PyRun_SimpleStringFlags("__import__('gc').freeze()", NULL);
    /* The script's globals must still be collected: that is what flushes a file that was left open. */
    void *globals = PyModule_GetDict(PyImport_AddModule("__main__"));
    if (PyObject_GC_IsTracked(globals)) {
        PyObject_GC_UnTrack(globals);
        PyObject_GC_Track(globals);
    }
}

int prepare_python(void) {
    if (!PyGILState_Ensure) return 0;
    int lock = PyGILState_Ensure();
    if (setting("RETAKE_PLAIN_SCRIPT")) compile_script();
    freeze();
    /* What the libraries that retake loads have drawn matters only to their generators. */
    int has_libraries = setting("RETAKE_LIBRARIES") != 0;
    if (entropy_draws == DRAWS_OF_A_SEED || has_libraries) random_module = PyDict_GetItemString(PyImport_GetModuleDict(), "random");
    if (has_libraries) numpy_random = PyDict_GetItemString(PyImport_GetModuleDict(), "numpy.random");
    PyGILState_Release(lock);
    return !entropy_draws || random_module;
}

void reseed_python(void) {
    if (!random_module) return;
    int lock = PyGILState_Ensure();
    entropy_draws = 0;
    PyObject_CallMethod(random_module, "seed", NULL);
    if (numpy_random) PyObject_CallMethod(numpy_random, "seed", NULL);
    PyGILState_Release(lock);
}

static int flush(const char *name) {
    void *stream = PySys_GetObject(name);
    if (stream && PyObject_CallMethod(stream, "flush", NULL)) return 1;
    PyErr_Clear();
    return 0;
}

static int is_named(int file, const char *name) {
    struct stat open, named;
    return !syscall(SYS_fstat, file, &open) && !syscall(SYS_newfstatat, AT_FDCWD, name, &named, 0) &&
           open.st_ino == named.st_ino && open.st_dev == named.st_dev;
}

/* Python keeps a descriptor for each file that it maps, as our own code does these two. */
static int has_file_to_flush(void) {
    for (int file = NOTES_FD + 1; file < OPEN_FILES; file++) {
        long flags = syscall(SYS_fcntl, file, F_GETFL);
        if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) continue;
        if (!is_named(file, ".retake-draws") && !is_named(file, ".retake-switches")) return 1;
    }
    return 0;
}

/* Taking the interpreter apart would be most of a short run. A plain script leaves it only files to flush. */
void run_python_script(void) {
    if (!script_code) return;
    PyGILState_Ensure();
    void *globals = PyModule_GetDict(PyImport_AddModule("__main__")), *type, *error, *trace;
    int code = !PyEval_EvalCode(script_code, globals, globals);
    PyErr_Fetch(&type, &error, &trace);
    flush("stderr");
    flush("stdout");
    PyErr_Restore(type, error, trace);
    if (code) PyErr_Print();
    void *is_finished = PyObject_CallMethod(PyDict_GetItemString(names, "is_finished"), "__call__", NULL);
    PyErr_Clear();
    if (!is_finished || !PyObject_IsTrue(is_finished) || has_file_to_flush()) Py_Exit(code);
    if (!flush("stdout") || !flush("stderr") || !flush("__stdout__")) Py_Exit(code);
    syscall(SYS_exit_group, code);
}
