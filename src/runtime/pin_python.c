/* Python at the moment when it opens the script. Forks and new processes both come through here. */
#include "pin.h"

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

/* The 624 words that the random module is seeded with. */
#define DRAWS_OF_A_SEED 312

/* Some installations import it as they start. */
static void *random_module;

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
    freeze();
    if (entropy_draws == DRAWS_OF_A_SEED) random_module = PyDict_GetItemString(PyImport_GetModuleDict(), "random");
    PyGILState_Release(lock);
    return !entropy_draws || random_module;
}

void reseed_python(void) {
    if (!random_module) return;
    int lock = PyGILState_Ensure();
    entropy_draws = 0;
    PyObject_CallMethod(random_module, "seed", NULL);
    PyGILState_Release(lock);
}
