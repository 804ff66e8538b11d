/* `void main` exits with 0 on Visual Studio, and with whatever a register holds under gcc. */
int __real_main(int, char **);

int __wrap_main(int count, char **arguments) {
    __real_main(count, arguments);
    return 0;
}
