package differential

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// barrier is a topic on Kafka whose setting serves to see how far the broker has got.
const barrier = "barrier"

// loadCoordinators has Kafka create its internal topics, and the barrier.
func (s *session) loadCoordinators() {
	s.roundTrip(&kmsg.CreateTopicsRequest{Version: 4, TimeoutMillis: timeoutMillis, Topics: []kmsg.CreateTopicsRequestTopic{{Topic: barrier, NumPartitions: 1, ReplicationFactor: 1}}})
	for _, request := range []kmsg.Request{
		&kmsg.FindCoordinatorRequest{Version: 1, CoordinatorKey: barrier, CoordinatorType: 0},
		&kmsg.FindCoordinatorRequest{Version: 1, CoordinatorKey: barrier, CoordinatorType: 1},
		&kmsg.OffsetFetchRequest{Version: 2, Group: barrier},
		&kmsg.InitProducerIDRequest{TransactionalID: new(barrier), TransactionTimeoutMillis: timeoutMillis},
	} {
		s.peer.Await(s, func() error {
			if codes := errorCodes(s.roundTrip(request)); len(codes) > 0 {
				return kerr.ErrorForCode(codes[0])
			}
			return nil
		})
	}
}

// settleTopics waits until Kafka's broker has applied all that its controller
// has accepted. The broker applies changes in rounds, and shows settings at the
// start of a round, so it takes a second change to see that the first round is over.
func (s *session) settleTopics() {
	if !s.peer.lags {
		return
	}
	for range 2 {
		mark := strconv.FormatInt(rand.Int64(), 10)
		s.roundTrip(&kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
			ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: barrier,
			Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "retention.ms", Value: &mark}},
		}}})
		s.peer.Await(s, func() error {
			response := s.roundTrip(&kmsg.DescribeConfigsRequest{Version: 1, Resources: []kmsg.DescribeConfigsRequestResource{{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: barrier, ConfigNames: []string{"retention.ms"},
			}}})
			if *response.(*kmsg.DescribeConfigsResponse).Resources[0].Configs[0].Value != mark {
				return errors.New("the broker has not caught up with its controller")
			}
			return nil
		})
	}
}

func (s *session) transactionState(transactionalID string) string {
	response := s.roundTrip(&kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{transactionalID}})
	return response.(*kmsg.DescribeTransactionsResponse).TransactionStates[0].State
}

// settleTransaction waits until Kafka has written a transaction's markers.
func (s *session) settleTransaction(transactionalID string) {
	if !s.peer.lags {
		return
	}
	s.peer.Await(s, func() error {
		if state := s.transactionState(transactionalID); strings.HasPrefix(state, "Prepare") {
			return fmt.Errorf("%s is in the state %s", transactionalID, state)
		}
		return nil
	})
}
