fn main() -> std::process::ExitCode {
    deepwarden::cli::run()
}
