import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses, for topics named strict-*, the kinds of setting that managed services refuse. */
public class Policy implements CreateTopicPolicy, AlterConfigPolicy {
    public void validate(CreateTopicPolicy.RequestMetadata request) {
        check(request.topic(), request.configs());
    }

    public void validate(AlterConfigPolicy.RequestMetadata request) {
        check(request.resource().name(), request.configs());
    }

    private static void check(String topic, Map<String, String> configs) {
        configs.forEach((key, value) -> {
            if (topic.startsWith("strict-") && value != null && !allows(key, value)) {
                throw new PolicyViolationException(key + " may not be " + value);
            }
        });
    }

    private static boolean allows(String key, String value) {
        return switch (key) {
            case "segment.ms" -> false;
            case "max.message.bytes" -> Long.parseLong(value) <= 2_097_164;
            case "max.compaction.lag.ms" -> Long.parseLong(value) >= 21_600_000;
            case "retention.ms" -> Long.parseLong(value) > 0 && Long.parseLong(value) <= 90 * 86_400_000L;
            default -> true;
        };
    }

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}
