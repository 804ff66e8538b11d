#include <iostream>
#include <random>
using namespace std;

int main() {
    random_device device;
    mt19937 engine(device());
    uniform_int_distribution<int> die(0, 5);
    int stake, point = 0;
    cout << "Stake: ";
    cin >> stake;
    for (;;) {
        int a = die(engine), b = die(engine), sum = a + b;
        cout << "You roll " << a << " and " << b << endl;
        bool wins = point ? sum == point : sum == 7 || sum == 11;
        bool loses = point ? sum == 7 : sum <= 3 || sum == 12;
        if (wins || loses) {
            cout << (wins ? "You win " : "You lose ") << stake << endl;
            return 0;
        }
        if (!point) cout << "The point is " << (point = sum) << endl;
    }
}
