package providers

// The mode on the command line outranks the user's defaultApprovalMode.
var geminiArgs = []string{"--acp", "--approval-mode=default"}

// geminiEnv keeps Gemini from doing its work in a second process, which a signal to the first would miss.
func geminiEnv(func(string) string) []string { return []string{"GEMINI_CLI_NO_RELAUNCH=true"} }
