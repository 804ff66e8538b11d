#include <algorithm>
#include <iostream>
#include <random>
#include <string>

int main() {
    std::string digits = "123456789", pitch;
    std::shuffle(digits.begin(), digits.end(), std::default_random_engine(std::random_device()()));
    digits.resize(3);
    for (int turn = 0; turn < 4 && pitch != digits; turn++) {
        std::cout << "Pitch: ";
        std::cin >> pitch;
        int strikes = 0, balls = 0;
        for (size_t i = 0; i < 3; i++) {
            size_t at = digits.find(pitch[i]);
            if (at != std::string::npos) (at == i ? strikes : balls)++;
        }
        std::cout << strikes << " strikes, " << balls << " balls\n";
    }
    std::cout << "The digits were " << digits[0] << ' ' << digits[1] << ' ' << digits[2] << '\n';
}
